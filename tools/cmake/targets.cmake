# How Sheaf's own libraries and programs are declared.

include(GenerateExportHeader)

# sheaf_set_build_options(<target>)
# Gives a target the project's language level and warnings.
function(sheaf_set_build_options target)
    target_compile_features(${target} PUBLIC cxx_std_20)
    if(WIN32)
        target_compile_definitions(${target} PRIVATE NOMINMAX WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00)
    endif()
    if(EMSCRIPTEN)
        target_compile_options(${target} PUBLIC -fwasm-exceptions)
    endif()
    if(MINGW)
        target_compile_options(${target} PRIVATE -Wa,-mbig-obj)
    endif()
    if(MSVC)
        # fmt insists on /utf-8. Nothing here has been tried with this compiler, so its warnings never fail the build.
        target_compile_options(${target} PRIVATE /W3 /utf-8 /bigobj /Zc:__cplusplus /wd4251 /wd4275)
        target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS)
        return()
    endif()

    target_compile_options(${target} PRIVATE
        -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor -Woverloaded-virtual
        -Wold-style-cast -Wimplicit-fallthrough
        # Designated initialisers that leave members at their defaults are the house style.
        -Wno-missing-field-initializers)
    # A fused multiply-add rounds once and not twice, so a processor that has one would quantise some values differently.
    target_compile_options(${target} PRIVATE -ffp-contract=off)
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
        # In a unity build g++ takes every source file for a header, and warns of its file-local types.
        target_compile_options(${target} PRIVATE -Wno-subobject-linkage)
        if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
            # g++ 12 sees overlapping copies in correct std::string code (GCC bug 105329).
            target_compile_options(${target} PRIVATE -Wno-restrict)
            # When optimising it also sees reads of the inactive members of a moved std::variant.
            target_compile_options(${target} PRIVATE -Wno-maybe-uninitialized)
        endif()
    else()
        # Clang reports a deprecated call inside libstdc++ 12's own std::stable_sort.
        target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
    endif()
    if(SHEAF_WARNINGS_AS_ERRORS)
        target_compile_options(${target} PRIVATE -Werror)
    endif()
endfunction()

# sheaf_skip_optimisation(<target>)
# For code that takes far longer to optimise than to run. MSVC would warn of the overridden flag.
function(sheaf_skip_optimisation target)
    if(NOT MSVC)
        target_compile_options(${target} PRIVATE -O0)
    endif()
endfunction()

# sheaf_compile_with(<target> <library>...)
# Links libraries that have only headers. They are kept out of the install, whose users then need not have them.
function(sheaf_compile_with target)
    list(TRANSFORM ARGN REPLACE ".+" "$<BUILD_INTERFACE:\\0>")
    target_link_libraries(${target} PRIVATE ${ARGN})
endfunction()

# sheaf_add_library(<name> [SOURCES <file>...] [PUBLIC <library>...] [PRIVATE <library>...] [HEADERS <library>...])
# Makes sheaf_<name>, also known as sheaf::<name>, from this folder's src/, include/ and internal/. The headers in
# internal/ are shared among Sheaf's own targets, and are not installed.
# It exports only what is marked with SHEAF_<NAME>_API, from <sheaf/<name>/export.hpp>.
# HEADERS are private libraries that a static build uses as headers only.
# Unless SHEAF_STATIC is on it is shared, because a program and the game modules that it loads must use one copy.
function(sheaf_add_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE;HEADERS")
    set(target sheaf_${name})
    set(sources ${arg_SOURCES})
    if(NOT sources)
        file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
    endif()
    if(SHEAF_STATIC)
        add_library(${target} STATIC ${sources})
    else()
        add_library(${target} SHARED ${sources})
    endif()
    add_library(sheaf::${name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES
        EXPORT_NAME ${name}
        CXX_VISIBILITY_PRESET hidden
        VISIBILITY_INLINES_HIDDEN ON
        VERSION ${PROJECT_VERSION}
        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    string(TOUPPER ${target} prefix)
    set(generated "${PROJECT_BINARY_DIR}/exports/${name}")
    generate_export_header(${target} EXPORT_MACRO_NAME ${prefix}_API EXPORT_FILE_NAME "${generated}/sheaf/${name}/export.hpp")
    target_include_directories(${target} SYSTEM PUBLIC "$<BUILD_INTERFACE:${generated}>")
    target_include_directories(${target} PRIVATE src)
    foreach(folder IN ITEMS include internal)
        if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}")
            target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/${folder}>")
        endif()
    endforeach()
    target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
    sheaf_compile_with(${target} ${arg_HEADERS})
    sheaf_set_build_options(${target})
    if(SHEAF_STATIC OR WIN32 OR APPLE)
        return()
    endif()

    # Calls within the library are then inlined and bound as they would be in a static one.
    target_compile_options(${target} PRIVATE -fno-semantic-interposition)
    target_link_options(${target} PRIVATE LINKER:-Bsymbolic-functions)
    if(NOT SHEAF_SANITIZE)
        # A call outside the link list fails here and not at load time. Clang's sanitizers need such calls.
        target_link_options(${target} PRIVATE LINKER:--no-undefined)
    endif()
endfunction()

# sheaf_add_program(<name> SOURCES <file>... [LINK <library>...])
function(sheaf_add_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
    add_executable(${name} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE ${arg_LINK})
    sheaf_use_utf8(${name})
    sheaf_set_build_options(${name})
endfunction()

# sheaf_add_main(<side> SOURCES <file>... LINK <library>...)
# Makes the program sheaf-<side> from sources in app/. A static build keeps them in the library sheaf::<side>_main,
# which sheaf_add_programs links with a game.
function(sheaf_add_main side)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
    if(SHEAF_STATIC)
        set(target sheaf_${side}_main)
        add_library(${target} STATIC ${arg_SOURCES})
        add_library(sheaf::${side}_main ALIAS ${target})
        set_target_properties(${target} PROPERTIES EXPORT_NAME ${side}_main)
        # A program needs a source, even if a library holds its `main`.
        file(CONFIGURE OUTPUT empty.cpp CONTENT "")
        sheaf_add_program(sheaf-${side} SOURCES "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp" LINK ${target})
    else()
        set(target sheaf-${side})
        add_executable(${target} ${arg_SOURCES})
        sheaf_use_utf8(${target})
    endif()
    target_link_libraries(${target} PRIVATE ${arg_LINK} sheaf_program)
    target_include_directories(${target} PRIVATE app)
    sheaf_set_build_options(${target})
    # All its work is done in the libraries.
    sheaf_skip_optimisation(${target})
endfunction()

# sheaf_test_data(<target> <definition> <path>)
# Defines a macro as the path of a file or folder that test code reads.
function(sheaf_test_data target definition path)
    target_compile_definitions(${target} PRIVATE ${definition}="${path}")
    if(EMSCRIPTEN)
        target_link_options(${target} PUBLIC "--embed-file=${path}")
    endif()
endfunction()

# sheaf_add_subdirectories(<folder>)
# Adds each folder directly inside <folder> that has a CMakeLists.txt.
function(sheaf_add_subdirectories folder)
    file(GLOB lists CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "${folder}/*/CMakeLists.txt")
    foreach(list IN LISTS lists)
        cmake_path(GET list PARENT_PATH subdirectory)
        add_subdirectory("${subdirectory}")
    endforeach()
endfunction()

# sheaf_depend_on_folder(<target> <folder>)
# Makes <target> depend on every library and program declared so far in <folder> and below.
function(sheaf_depend_on_folder target folder)
    get_directory_property(declared DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
    foreach(other IN LISTS declared)
        get_target_property(type ${other} TYPE)
        if(NOT type STREQUAL "UTILITY")
            add_dependencies(${target} ${other})
        endif()
    endforeach()
    get_directory_property(subdirectories DIRECTORY "${folder}" SUBDIRECTORIES)
    foreach(subdirectory IN LISTS subdirectories)
        sheaf_depend_on_folder(${target} "${subdirectory}")
    endforeach()
endfunction()
