// A module that links `probe`, and has no class that shows it.

#include <sheaf/core/object/module.hpp>

SHEAF_DECLARE_MODULE(probe);

SHEAF_MODULE(probe_user, module) {
    module.default_level(probe_module().name);
}
