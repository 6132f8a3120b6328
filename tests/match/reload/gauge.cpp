// Two modules, of which the second links the first.

#include <sheaf/core/object/module.hpp>

#ifdef SHEAF_GAUGE_USER
SHEAF_DECLARE_MODULE(gauge);

SHEAF_MODULE(gauge_user, module) {
    module.default_level(gauge_module().name);
}
#else
SHEAF_MODULE(gauge, module) {}
#endif
