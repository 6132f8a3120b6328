# Compiles SOURCE, and fails unless the text after each of its "// error: " comments is in an error message.

list(FILTER INCLUDES EXCLUDE REGEX "^(/usr/include)?$")
list(TRANSFORM INCLUDES PREPEND -I)
separate_arguments(FLAGS NATIVE_COMMAND "${FLAGS}")
set(ENV{LC_ALL} C)
if(COMPILER_ID MATCHES Clang)
    set(all_errors -ferror-limit=0)
endif()
execute_process(COMMAND "${COMPILER}" ${FLAGS} -std=c++20 -fsyntax-only ${all_errors} ${INCLUDES} -x c++ "${SOURCE}"
    ERROR_VARIABLE output)

# The compiler also quotes source lines, which must not count.
string(REGEX MATCHALL "error: static[ _]assert[^\n]*" errors "${output}")
file(STRINGS "${SOURCE}" expectations REGEX "// error: ")
if(NOT expectations)
    message(FATAL_ERROR "${SOURCE} expects no error")
endif()
foreach(line IN LISTS expectations)
    string(REGEX REPLACE ".*// error: " "" expected "${line}")
    string(FIND "${errors}" "${expected}" position)
    if(position EQUAL -1)
        message(FATAL_ERROR "No error said \"${expected}\". The compiler printed:\n${output}")
    endif()
endforeach()
