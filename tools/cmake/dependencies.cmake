# What the libraries and programs need, all from the system's packages.

find_package(cereal REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)

# ENet has no CMake package, and only toml++'s pkg-config file always selects its compiled library.
find_package(PkgConfig REQUIRED)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
pkg_check_modules(tomlplusplus REQUIRED IMPORTED_TARGET tomlplusplus)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# sheaf_optional_part(<name> <what it gives> <what it needs> <whether that was found>)
# Declares the option SHEAF_WITH_<name>. AUTO, the default, builds the part if it can. ON insists, and OFF leaves it out.
# Afterwards the variable of that name is true or false.
function(sheaf_optional_part name gives needs is_found)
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

pkg_check_modules(enet QUIET IMPORTED_TARGET libenet)
sheaf_optional_part(ENET "UDP" "ENet (on Debian: libenet-dev)" "${enet_FOUND}")

find_package(Boost 1.81 QUIET CONFIG)
sheaf_optional_part(WEBSOCKET "WebSocket" "Boost.Beast (on Debian: libboost1.81-dev)" "${Boost_FOUND}")

if(Boost_FOUND)
    find_package(prometheus-cpp QUIET CONFIG)
endif()
sheaf_optional_part(METRICS "--metrics and --agones"
    "prometheus-cpp or Boost.Beast (on Debian: prometheus-cpp-dev libboost1.81-dev)" "${prometheus-cpp_FOUND}")
