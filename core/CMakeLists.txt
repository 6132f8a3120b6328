sheaf_add_library(core
    PUBLIC glm::glm cereal::cereal
    PRIVATE sheaf::os
    HEADERS sheaf_dep::spdlog sheaf_dep::fmt sheaf_dep::toml)
target_compile_definitions(sheaf_core PRIVATE SHEAF_VERSION="${PROJECT_VERSION}")
if(SHEAF_STATIC)
    target_compile_definitions(sheaf_core PRIVATE SHEAF_IS_STATIC)
endif()
if(MSVC)
    # The public headers hold UTF-8, export classes with standard members, and are heavy on templates.
    target_compile_options(sheaf_core INTERFACE /utf-8 /bigobj /wd4251 /wd4275)
endif()
