sheaf_add_library(core
    PUBLIC glm::glm cereal::cereal
    HEADERS sheaf_dep::spdlog sheaf_dep::fmt sheaf_dep::toml)
target_compile_definitions(sheaf_core PRIVATE SHEAF_VERSION="${PROJECT_VERSION}")
if(SHEAF_STATIC)
    target_compile_definitions(sheaf_core PRIVATE SHEAF_IS_STATIC)
else()
    target_link_libraries(sheaf_core PRIVATE ${CMAKE_DL_LIBS})
endif()
