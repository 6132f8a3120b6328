#include <sheaf/host/program.hpp>

namespace sheaf::program {

std::vector<ModuleDefinition> linked_modules() {
    return {};
}

}  // namespace sheaf::program
