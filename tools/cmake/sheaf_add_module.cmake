# Declares a game module. It is installed with the SDK, so it needs nothing but the target sheaf::core.

include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 3.25)

# sheaf_add_module(<name> <source>...)
# Builds lib<name>.so from sources that hold one SHEAF_MODULE. The stock programs load it with --module; a program or
# a test can also link the target <name>, and then include from this folder and its include/.
# This folder's content/ is copied to <name>.content/ beside the library, where the module finds it either way.
function(sheaf_add_module name)
    add_library(${name} SHARED ${ARGN})
    target_link_libraries(${name} PUBLIC sheaf::core)
    target_compile_features(${name} PUBLIC cxx_std_20)
    target_compile_definitions(${name} PRIVATE SHEAF_MODULE_FILE="${name}")
    foreach(folder IN ITEMS "${CMAKE_CURRENT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}/include")
        if(IS_DIRECTORY "${folder}")
            target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${folder}>")
        endif()
    endforeach()

    set(content "${CMAKE_CURRENT_SOURCE_DIR}/content")
    set(copy "$<TARGET_FILE_DIR:${name}>/${name}.content")
    file(GLOB_RECURSE files CONFIGURE_DEPENDS "${content}/*")
    if(NOT IS_DIRECTORY "${content}")
        return()
    endif()

    # The listing is rewritten only when it changes, which is how a deleted file leaves the copy.
    set(listing "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}_content.txt")
    set(stamp "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}_content_$<CONFIG>.stamp")
    file(CONFIGURE OUTPUT "${listing}" CONTENT "@files@\n" @ONLY)
    add_custom_command(OUTPUT "${stamp}"
        COMMAND "${CMAKE_COMMAND}" -E rm -rf "${copy}"
        COMMAND "${CMAKE_COMMAND}" -E copy_directory "${content}" "${copy}"
        COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
        DEPENDS "${listing}" ${files}
        COMMENT "Copying the content of ${name}"
        VERBATIM)
    add_custom_target(${name}_content DEPENDS "${stamp}")
    add_dependencies(${name} ${name}_content)
endfunction()

cmake_policy(POP)
