sheaf_add_library(core
    PUBLIC glm::glm cereal::cereal
    PRIVATE spdlog::spdlog fmt::fmt PkgConfig::tomlplusplus ${CMAKE_DL_LIBS})
target_compile_definitions(sheaf_core PRIVATE SHEAF_VERSION="${PROJECT_VERSION}")
