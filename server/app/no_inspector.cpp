#include "inspector.hpp"

#include <stdexcept>

// Takes the place of inspector/ in a build without Boost.Beast.
namespace sheaf::program {

std::unique_ptr<Inspector> start_inspector(const ListenAddress& /*address*/) {
    throw std::invalid_argument(
        "--inspect is not in this build: install Boost.Beast, and build again without SHEAF_WITH_INSPECTOR=OFF");
}

}  // namespace sheaf::program
