sheaf_add_library(core
    PUBLIC glm::glm cereal::cereal
    PRIVATE sheaf_dep::spdlog sheaf_dep::fmt sheaf_dep::toml ${CMAKE_DL_LIBS})
target_compile_definitions(sheaf_core PRIVATE SHEAF_VERSION="${PROJECT_VERSION}")
