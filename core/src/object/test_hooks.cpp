#include "content/content_search.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/test_hooks.hpp>

namespace sheaf::detail {

void set_observer(Engine& engine, EngineObserver* observer) {
    engine.parts().observer = observer;
}

void note_sent_by_server(const Object& object, std::size_t property) {
    if (EngineObserver* observer = object.engine().parts().observer)
        observer->on_property_received(object, object.type().info().properties[property]);
}

void check_invariants_from_now(Engine& engine) {
    engine.parts().invariants.enable();
}

std::size_t count_timers(const Engine& engine) {
    return engine.parts().timers.count_live();
}

std::vector<std::string> list_level_files(const Engine& engine) {
    return list_content(engine, ContentKind::level);
}

}  // namespace sheaf::detail
