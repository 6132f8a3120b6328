#include <sheaf/core/object/class.hpp>
#include <sheaf/core/world/engine.hpp>

namespace sheaf {

bool Class::can_exist_here() const {
    const NetMode mode = info_.engine->net_mode();
    if (info_.side == detail::Side::server) return mode != NetMode::client;
    return info_.side == detail::Side::both || mode != NetMode::dedicated_server;
}

}  // namespace sheaf
