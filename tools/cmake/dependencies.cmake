# What the libraries and programs need. A dependency that comes in several forms is linked as sheaf_dep::<name>.

include("${CMAKE_CURRENT_LIST_DIR}/sheaf_find_libraries.cmake")

function(sheaf_require_headers package target header)
    sheaf_find_headers(${ARGV})
    if(NOT TARGET ${target})
        message(FATAL_ERROR "Sheaf needs ${package}, but found neither its CMake package nor ${header}")
    endif()
endfunction()

sheaf_require_headers(cereal cereal::cereal cereal/cereal.hpp)
sheaf_require_headers(CLI11 CLI11::CLI11 CLI/CLI.hpp)
sheaf_require_headers(glm glm::glm glm/vec3.hpp)
sheaf_require_headers(nlohmann_json nlohmann_json::nlohmann_json nlohmann/json.hpp)
sheaf_require_headers(tomlplusplus tomlplusplus::tomlplusplus toml++/toml.h)
find_package(Threads REQUIRED)

sheaf_find_library(sodium)
if(NOT TARGET sheaf_dep::sodium)
    message(FATAL_ERROR "Sheaf needs libsodium (on Debian: libsodium-dev), which was not found")
endif()

# sheaf_use_as_headers(<name> <target> [<definition>...])
# Defines sheaf_dep::<name> as only the headers of <target>, which may otherwise bring a compiled library along.
function(sheaf_use_as_headers name target)
    add_library(sheaf_dep::${name} INTERFACE IMPORTED)
    target_include_directories(sheaf_dep::${name} INTERFACE "$<TARGET_PROPERTY:${target},INTERFACE_INCLUDE_DIRECTORIES>")
    target_compile_definitions(sheaf_dep::${name} INTERFACE ${ARGN})
endfunction()

if(SHEAF_HEADER_ONLY_DEPENDENCIES)
    sheaf_require_headers(fmt fmt::fmt fmt/format.h)
    sheaf_require_headers(spdlog spdlog::spdlog spdlog/spdlog.h)
    sheaf_use_as_headers(fmt fmt::fmt FMT_HEADER_ONLY=1)
    sheaf_use_as_headers(spdlog spdlog::spdlog SPDLOG_FMT_EXTERNAL)
    sheaf_use_as_headers(toml tomlplusplus::tomlplusplus)
    target_link_libraries(sheaf_dep::spdlog INTERFACE sheaf_dep::fmt Threads::Threads)
else()
    find_package(fmt REQUIRED)
    find_package(spdlog REQUIRED)
    sheaf_name_dependency(fmt fmt::fmt)
    sheaf_name_dependency(spdlog spdlog::spdlog)
    sheaf_name_dependency(toml tomlplusplus::tomlplusplus)
endif()

# sheaf_optional_part(<name> <what it gives> <what it needs> <target>...)
# Declares the option SHEAF_WITH_<name>. AUTO, the default, builds the part if all the targets exist. ON insists, and OFF
# leaves it out. Afterwards the variable of that name is true or false.
function(sheaf_optional_part name gives needs)
    set(is_found TRUE)
    foreach(target IN LISTS ARGN)
        if(NOT TARGET ${target})
            set(is_found FALSE)
        endif()
    endforeach()

    set(option SHEAF_WITH_${name})
    set(${option} AUTO CACHE STRING "Build ${gives}: AUTO, ON or OFF")
    set_property(CACHE ${option} PROPERTY STRINGS AUTO ON OFF)
    if(NOT ${option})
        message(STATUS "Sheaf leaves out ${gives}, since ${option} is off")
    elseif(is_found)
        set(${option} ON PARENT_SCOPE)
    elseif(${option} STREQUAL "AUTO")
        message(STATUS "Sheaf leaves out ${gives}, for lack of ${needs}")
        set(${option} OFF PARENT_SCOPE)
    else()
        message(FATAL_ERROR "${option} is on, but ${needs} was not found")
    endif()
endfunction()

sheaf_find_library(enet)
sheaf_optional_part(ENET "UDP" "ENet (on Debian: libenet-dev)" sheaf_dep::enet)

if(EMSCRIPTEN)
    add_library(sheaf_dep::websocket INTERFACE IMPORTED)
else()
    # Boost 1.81 is the first to have this header.
    sheaf_find_headers(Boost Boost::headers boost/url.hpp VERSION 1.81)
    if(TARGET Boost::headers)
        sheaf_name_dependency(beast Boost::headers)
        find_package(prometheus-cpp QUIET CONFIG)
    endif()
    sheaf_name_dependency(websocket sheaf_dep::beast)
endif()
sheaf_optional_part(WEBSOCKET "WebSocket" "Boost.Beast (on Debian: libboost1.81-dev)" sheaf_dep::websocket)
sheaf_optional_part(METRICS "--metrics and --agones"
    "prometheus-cpp or Boost.Beast (on Debian: prometheus-cpp-dev libboost1.81-dev)"
    prometheus-cpp::core sheaf_dep::beast)

sheaf_optional_part(INSPECTOR "--inspect" "Boost.Beast (on Debian: libboost1.81-dev)" sheaf_dep::beast)

sheaf_find_library(zstd)
sheaf_optional_part(ZSTD "compressed traces" "zstd (on Debian: libzstd-dev)" sheaf_dep::zstd)

if(NOT EMSCRIPTEN)
    sheaf_find_library(sqlite3)
endif()
sheaf_optional_part(SQLITE "save files" "SQLite (on Debian: libsqlite3-dev)" sheaf_dep::sqlite3)

# Another project gets neither the samples nor the benchmarks.
if(NOT PROJECT_IS_TOP_LEVEL)
    return()
endif()

find_package(SDL2 2.0.18 QUIET CONFIG)
if(SDL2_FOUND)
    find_package(SDL2_ttf QUIET CONFIG)
    sheaf_name_dependency(sdl SDL2::SDL2 SDL2::SDL2-static)
    sheaf_name_dependency(sdl_ttf SDL2_ttf::SDL2_ttf SDL2_ttf::SDL2_ttf-static)
endif()
find_file(SHEAF_ARENA_FONT DejaVuSansMono.ttf
    PATHS /usr/share/fonts /usr/local/share/fonts PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-mono-fonts TTF
    DOC "The monospaced font of the samples' windows")
if(SHEAF_ARENA_FONT)
    add_library(sheaf_dep::font INTERFACE IMPORTED)
    target_compile_definitions(sheaf_dep::font INTERFACE SHEAF_ARENA_FONT="${SHEAF_ARENA_FONT}")
endif()
sheaf_optional_part(WINDOW "the samples' windows"
    "SDL2, SDL2_ttf or a font (on Debian: libsdl2-dev libsdl2-ttf-dev fonts-dejavu-core)"
    sheaf_dep::sdl sheaf_dep::sdl_ttf sheaf_dep::font)

# Box2D 3 has another API.
find_package(box2d 2.4 QUIET CONFIG)
if(box2d_VERSION VERSION_LESS 3)
    sheaf_name_dependency(box2d box2d::box2d)
endif()
sheaf_optional_part(BOX2D "the derby sample" "Box2D 2.4 (on Debian: libbox2d-dev)" sheaf_dep::box2d)

# sheaf-bench compares Sheaf with bare ENet. Only sheaf-microbench needs Google Benchmark.
if(SHEAF_WITH_ENET)
    sheaf_name_dependency(udp sheaf_dep::enet)
endif()
sheaf_optional_part(BENCHMARKS "the benchmarks" "UDP" sheaf_dep::udp)
if(SHEAF_WITH_BENCHMARKS)
    find_package(benchmark QUIET CONFIG)
endif()
sheaf_optional_part(MICROBENCHMARKS "sheaf-microbench"
    "the benchmarks or Google Benchmark (on Debian: libbenchmark-dev)" benchmark::benchmark_main)
