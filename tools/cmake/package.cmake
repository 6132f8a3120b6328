# The Debian package, which `cpack` makes from the install rules.

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_VENDOR Sheaf)
set(CPACK_PACKAGE_CONTACT "The Sheaf project")
set(CPACK_PACKAGE_DESCRIPTION "Sheaf is a C++20 client/server framework for games. This package holds its
libraries, headers and CMake package, the stock server and client, the trace
and content tools, a sample game and a starter project.")
set(CPACK_STRIP_FILES ON)
# Whatever the builder's umask.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
# The headers need these, and dpkg-shlibdeps adds what the binaries link.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcereal-dev, libglm-dev")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake (>= 3.25), g++ (>= 4:12) | clang-19")

include(CPack)
