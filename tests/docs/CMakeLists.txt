# The manual's C++ is compiled from the pages themselves, so that it cannot go stale.
#
# The `cpp` blocks of README.md or docs/PAGE.md become the header <PAGE.md.hpp>, in order, inside the namespace
# docs::PAGE (in lower case, with _ for -) and with their #include lines ahead of it. So a block holds whole
# declarations, and may use those of the blocks above it. PAGE_test.cpp here includes that header and runs what it
# declares; a page without one is only compiled, but for any TEST_CASE that it shows.

include(extract_code.cmake)

set(generated "${CMAKE_CURRENT_BINARY_DIR}/pages")
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})

set(untested)
foreach(page IN LISTS pages)
    cmake_path(GET page STEM stem)
    string(MAKE_C_IDENTIFIER "${stem}" name)
    string(TOLOWER "${name}" name)
    sheaf_extract_code("${page}" docs::${name} code)
    if(code STREQUAL "")
        continue()
    endif()
    file(CONFIGURE OUTPUT "${generated}/${stem}.md.hpp" CONTENT "@code@" @ONLY)
    if(NOT EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.cpp")
        file(CONFIGURE OUTPUT "${generated}/${name}.cpp" CONTENT "#include <${stem}.md.hpp>\n")
        list(APPEND untested "${generated}/${name}.cpp")
    endif()
endforeach()

sheaf_add_tests(docs SOURCES ${untested} LINK sheaf::testing NEEDS udp:running_test)
target_include_directories(sheaf_docs_tests PRIVATE "${generated}")

if(linux IN_LIST sheaf_tests_lack)
    return()
endif()

set(name "docs:The manual's links and anchors resolve")
add_test(NAME "${name}" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_links.sh" ${pages})
set_tests_properties("${name}" PROPERTIES LABELS docs TIMEOUT 120)
