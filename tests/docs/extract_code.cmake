# sheaf_extract_code(<page> <namespace> <result>)
# Sets <result> to a header made of the page's `cpp` blocks, or to nothing if it has none. Errors point at the page.
function(sheaf_extract_code page namespace result)
    file(READ "${page}" text)
    set(opening "\n```cpp\n")
    string(LENGTH "${opening}" opening_length)
    set(includes "")
    set(body "")
    set(offset 0)
    while(TRUE)
        string(SUBSTRING "${text}" ${offset} -1 rest)
        string(FIND "${rest}" "${opening}" start)
        if(start EQUAL -1)
            break()
        endif()
        # The block keeps the newline before it, so that each of its lines follows one.
        math(EXPR offset "${offset} + ${start} + ${opening_length} - 1")
        string(SUBSTRING "${text}" ${offset} -1 rest)
        string(FIND "${rest}" "\n```" length)
        if(length EQUAL -1)
            message(FATAL_ERROR "${page}: a cpp block is not closed")
        endif()
        string(SUBSTRING "${rest}" 0 ${length} block)

        string(REGEX MATCHALL "\n#include [<\"][^>\"]*[>\"]" found "${block}")
        string(APPEND includes ${found})
        string(REGEX REPLACE "\n#include [^\n]*" "\n" block "${block}")

        string(SUBSTRING "${text}" 0 ${offset} before)
        string(REGEX REPLACE "[^\n]" "" newlines "${before}")
        string(LENGTH "${newlines}" line)
        math(EXPR line "${line} + 2")
        string(APPEND body "#line ${line} \"${page}\"${block}\n")
    endwhile()

    set(${result} "" PARENT_SCOPE)
    if(NOT body STREQUAL "")
        set(${result} "#pragma once
// NOLINTBEGIN
#include <catch.hpp>
#include <sheaf/sheaf.hpp>${includes}
namespace ${namespace} {
${body}}
// NOLINTEND
" PARENT_SCOPE)
    endif()
endfunction()
