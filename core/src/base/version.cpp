#include <sheaf/core/base/version.hpp>

namespace sheaf {

static_assert(std::string_view(SHEAF_SDK_VERSION) == SHEAF_VERSION, "version.hpp and CMakeLists.txt must agree");

std::string_view version() {
    return SHEAF_SDK_VERSION;
}

}  // namespace sheaf
