#include "base/raise.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/run_callback.hpp>

#include <stdexcept>

namespace sheaf::detail {

CallbackScope::CallbackScope(const Object& object) : depth_(object.engine().parts().callback_depth) {
    ++depth_;
}

void require_safe_point(const Engine& engine, std::string_view action) {
    const EngineParts& parts = engine.parts();
    if (parts.in_tick || parts.callback_depth > 0)
        raise<std::logic_error>("cannot {} from inside a tick or a callback, or while a level opens", action);
}

}  // namespace sheaf::detail
