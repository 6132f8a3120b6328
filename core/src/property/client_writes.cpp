#include "property/client_writes.hpp"

#include "world/engine_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/value_tree.hpp>
#include <sheaf/core/world/game_instance.hpp>

namespace sheaf::detail {
namespace {

/// Enough for a call and its result to cross a bad link.
Seconds time_for_correction(const Engine& engine) {
    return Seconds(1) + 4 * engine.parts().smoother.clock().round_trip();
}

Value value_of_property(const Object& object, std::size_t property) {
    const auto by_serial = [](const AnchorPtr& target) {
        return Value{target.object() != nullptr ? Lifecycle::serial(*target.object()) : 0};
    };
    return to_value(object.type().info().properties[property], object, by_serial);
}

/// A placed actor that is out of view gets no updates, so its silence says nothing.
bool is_in_view(const Object& object) {
    if (NetView(object).record() != nullptr) return true;
    const Actor* actor = object.is_a<Actor>() ? cast<Actor>(&object) : object.find_outer<Actor>();
    return actor != nullptr && actor->relevance().rule == Relevance::Rule::always &&
           NetView(object).visibility() == VisibilityRule{};
}

}  // namespace

void ClientWrites::note_write(const Object& object, std::size_t property) {
    const Property& described = object.type().info().properties[property];
    if (!object.is_replicated() || !NetView(object).has_started() || object.is_destroying()) return;
    // A step writes predicted properties by design, and a replayed spawn runs the stand-in's initialiser again.
    const bool is_prediction =
        object.engine().parts().smoother.predictor().is_stepping() && (described.is_predicted || !object.net_guid());
    if (NetDriver* driver = driver_of(object); driver != nullptr && !is_prediction) {
        has_written_ = true;
        driver->client_writing(object, property);
    }
    if (described.is_predicted) return;
    const std::pair key(Lifecycle::serial(object), property);
    if (writes_.contains(key) || reported_.contains({Lifecycle::serial(object.type()), property})) return;
    writes_[key] = {AnchorPtr::of(&object), value_of_property(object, property), object.engine().time()};
}

void ClientWrites::note_received(const Object& object, std::size_t property) {
    if (!writes_.empty()) writes_.erase({Lifecycle::serial(object), property});
    if (!has_written_) return;
    if (NetDriver* driver = driver_of(object)) driver->property_received(object, property);
}

void ClientWrites::check(const Engine& engine) {
    if (writes_.empty() || engine.game() == nullptr) return;
    const bool is_waiting = engine.game()->is_reconnecting() || !engine.game()->has_first_view();
    for (auto entry = writes_.begin(); entry != writes_.end();) {
        const std::size_t property = entry->first.second;
        Write& write = entry->second;
        if (is_waiting) write.time = engine.time();
        if (engine.time() - write.time < time_for_correction(engine)) {
            ++entry;
            continue;
        }
        const Object* object = write.object.object();
        if (object != nullptr && is_in_view(*object) && value_of_property(*object, property) != write.before) {
            const ClassInfo& info = object->type().info();
            reported_.emplace(Lifecycle::serial(object->type()), property);
            engine.parts().mistakes.report(
                info.name + "." + info.properties[property].name,
                "this client wrote it, and the server will not correct that until it changes the value itself; "
                "write it only if has_authority(), and ask for the change with a server RPC or a request");
        }
        entry = writes_.erase(entry);
    }
}

void note_received(const Object& object, std::size_t property) {
    EngineParts& parts = object.engine().parts();
    parts.client_writes.note_received(object, property);
    if (parts.readiness.has_waiting()) parts.readiness.note_write(object, property);
}

}  // namespace sheaf::detail
