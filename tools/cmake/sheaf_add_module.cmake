# Declares a game module. It is installed with the SDK, so it needs nothing but the targets sheaf::*.

include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 3.25)

# sheaf_get_program_folder(<variable>)
# Where CMake puts a program that is declared in this folder.
function(sheaf_get_program_folder variable)
    set(folder "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
    get_property(has_many_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
    if(NOT folder MATCHES "^\\$<")
        cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    endif()
    if(has_many_configurations AND NOT folder MATCHES "\\$<")
        string(APPEND folder "/$<CONFIG>")
    endif()
    set(${variable} "${folder}" PARENT_SCOPE)
endfunction()

# sheaf_use_utf8(<program>)
# On Windows, gives a program the manifest that makes its arguments and file names UTF-8, as Sheaf expects them to be.
function(sheaf_use_utf8 program)
    if(NOT WIN32)
        return()
    endif()
    set(manifest "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/utf8.manifest")
    file(CONFIGURE OUTPUT "${manifest}" CONTENT [[
<assembly xmlns="urn:schemas-microsoft-com:asm.v1" manifestVersion="1.0">
  <application xmlns="urn:schemas-microsoft-com:asm.v3">
    <windowsSettings>
      <activeCodePage xmlns="http://schemas.microsoft.com/SMI/2019/WindowsSettings">UTF-8</activeCodePage>
    </windowsSettings>
  </application>
</assembly>
]])
    if(MSVC)
        target_sources(${program} PRIVATE "${manifest}")
    else()
        # Resource 1 of type 24 is a program's manifest.
        file(CONFIGURE OUTPUT "${manifest}.rc" CONTENT "1 24 \"${manifest}\"\n")
        target_sources(${program} PRIVATE "${manifest}.rc")
    endif()
endfunction()

# sheaf_add_module(<name> <source>...)
# Builds lib<name>.so, or <name>.dll, from sources that hold one SHEAF_MODULE. The stock programs load it with --module;
# a program or a test can also link the target <name>, and then include from this folder and its include/.
# This folder's content/ is copied to <name>.content/ beside the library, where the module finds it either way.
# With a static Sheaf the library is static too, and the content goes where this folder's programs do. With
# Emscripten the content is embedded in each program that links the module.
function(sheaf_add_module name)
    get_target_property(core_type sheaf::core TYPE)
    if(core_type STREQUAL "STATIC_LIBRARY")
        add_library(${name} STATIC ${ARGN})
        target_compile_definitions(${name} PRIVATE SHEAF_DETAIL_STATIC_MODULE="${name}")
        sheaf_get_program_folder(destination)
    else()
        add_library(${name} SHARED ${ARGN})
        target_compile_definitions(${name} PRIVATE SHEAF_MODULE_FILE="${name}")
        set(destination "$<TARGET_FILE_DIR:${name}>")
        if(WIN32)
            # A game's classes carry no export macros, yet its tests and its other modules link them.
            set_target_properties(${name} PROPERTIES PREFIX "" WINDOWS_EXPORT_ALL_SYMBOLS ON)
        endif()
        if(MINGW)
            # Without this, one `dllexport` anywhere in the module would hide all the rest.
            target_link_options(${name} PRIVATE LINKER:--export-all-symbols)
            # lld leaves out of those any name that a linked DLL exports too, as every module does these two.
            set(exports "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/sheaf_module.def")
            file(CONFIGURE OUTPUT "${exports}" CONTENT "EXPORTS\nsheaf_module_entry\nsheaf_module_stamp\n")
            target_sources(${name} PRIVATE "${exports}")
        endif()
    endif()
    target_link_libraries(${name} PUBLIC sheaf::core)
    target_compile_features(${name} PUBLIC cxx_std_20)
    foreach(folder IN ITEMS "${CMAKE_CURRENT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}/include")
        if(IS_DIRECTORY "${folder}")
            target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${folder}>")
        endif()
    endforeach()

    set(content "${CMAKE_CURRENT_SOURCE_DIR}/content")
    set(copy "${destination}/${name}.content")
    file(GLOB_RECURSE files CONFIGURE_DEPENDS "${content}/*")
    if(NOT IS_DIRECTORY "${content}")
        return()
    endif()

    if(EMSCRIPTEN)
        target_link_options(${name} INTERFACE "--embed-file=${content}@/${name}.content")
        set_property(TARGET ${name} APPEND PROPERTY INTERFACE_LINK_DEPENDS ${files})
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

# sheaf_add_test(<module> <source>...)
# Builds <module>_test from sources with a `main`, linked with the module and sheaf::testing, and gives it to CTest
# under the module's name.
function(sheaf_add_test name)
    add_executable(${name}_test ${ARGN})
    target_link_libraries(${name}_test PRIVATE ${name} sheaf::testing)
    sheaf_use_utf8(${name}_test)
    add_test(NAME ${name} COMMAND ${name}_test)
    if(WIN32)
        # Windows looks for Sheaf's DLLs on the PATH.
        set_tests_properties(${name} PROPERTIES
            ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:$<TARGET_FILE_DIR:sheaf::core>")
    endif()
endfunction()

# sheaf_add_programs(<module> [<module>...])
# Builds <module>-server and <module>-client, named after the first: the stock programs, with the modules linked in and
# loaded in this order. Each is a target of sheaf_add_module whose SHEAF_MODULE has the same name. It needs a static Sheaf.
function(sheaf_add_programs name)
    if(NOT TARGET sheaf::server_main)
        message(FATAL_ERROR "sheaf_add_programs needs a Sheaf that was built with SHEAF_STATIC=ON")
    endif()

    set(modules ${name} ${ARGN})
    list(TRANSFORM modules REPLACE ".+" "SHEAF_DECLARE_MODULE(\\0)" OUTPUT_VARIABLE declarations)
    list(JOIN declarations ";\n" declarations)
    list(JOIN modules "_module(), " calls)
    set(source "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}_linked_modules.cpp")
    file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include <sheaf/core/object/module.hpp>

@declarations@;

namespace sheaf::program {
std::vector<ModuleDefinition> linked_modules() {
    return {@calls@_module()};
}
}
]])
    foreach(side IN ITEMS server client)
        add_executable(${name}-${side} "${source}")
        sheaf_use_utf8(${name}-${side})
        target_link_libraries(${name}-${side} PRIVATE ${modules} sheaf::${side}_main)
    endforeach()
endfunction()

cmake_policy(POP)
