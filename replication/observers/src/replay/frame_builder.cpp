#include "replay/frame_builder.hpp"

#include "replay/replay_format.hpp"
#include "replay/stored_value.hpp"

#include <sheaf/core/feature/feature_manager.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>

#include <algorithm>

namespace sheaf::detail::replay {
namespace {

/// The level or the world that it goes with; zero if it outlives travel.
NetGuid home_of(const ActorRecord& actor) {
    return actor.world != 0 ? actor.outer_guid : NetGuid{};
}

}  // namespace

FrameBuilder::FrameBuilder(Engine& engine, const RecordTable& records, const PackageMap& package_map)
    : engine_(engine), records_(records), definitions_(package_map) {
    subscriptions_.push_back(engine.module_loaded.subscribe([this](Package&) { features_changed_ = true; }));
    subscriptions_.push_back(engine.module_unloading.subscribe([this](Package& package) {
        features_changed_ = true;
        for (const Change& change : records_.change_set()) actors_.note_unloading(*change.actor, package);
    }));
}

void FrameBuilder::note_call(const Object& object, const Rpc& rpc, const void* arguments) {
    ByteWriter stored;
    store_value(stored, *rpc.type, arguments, [&](const AnchorPtr& target) {
        // Queueing the call has given GUIDs to all that its arguments can refer to.
        const NetGuid guid = guid_of(target);
        definitions_.need_name(guid);
        return guid;
    });
    ByteWriter& out = calls_.emplace_back(NotedCall{home_of(*record_of(object)->actor)}).record;
    out.byte(Tag::call);
    out.guid(object.net_guid());
    out.natural(definitions_.number_of(object.type()));
    out.natural(static_cast<std::uint64_t>(&rpc - object.type().info().rpcs.data()));
    out.text(stored.view());
}

void FrameBuilder::add_changes(ByteWriter& frame) {
    const GameInstance& game = *engine_.game();
    if (!world_.level) {
        auto& changed = game.subsystem<FeatureManager>()->changed;
        subscriptions_.push_back(changed.subscribe([this] { features_changed_ = true; }));
    }
    if (std::exchange(features_changed_, false)) add_features(frame);

    const World* world = game.current_world();
    if (world != nullptr && world->level().net_guid() != world_.level) {
        // The old world's last changes come before the new one opens.
        if (world_.level) add_changes_of(frame, [&](NetGuid home) { return home && is_in_recorded_world(home); });
        world_ = {world->net_guid(), world->level().net_guid()};
        add_level(frame);
    }
    add_changes_of(frame, [&](NetGuid home) { return !home || is_in_recorded_world(home); });
    calls_.clear();
}

void FrameBuilder::add_changes_of(ByteWriter& frame, FunctionRef<bool(NetGuid)> is_wanted) {
    for (const Change& change : records_.change_set()) {
        if (is_wanted(home_of(*change.actor))) actors_.write_changes(frame, *change.actor);
    }
    definitions_.flush(frame);
    for (const NotedCall& call : calls_) {
        if (is_wanted(call.home)) frame.append(call.record.view());
    }
}

void FrameBuilder::add_checkpoint(ByteWriter& frame) {
    std::vector<const ActorRecord*> actors;
    records_.for_each_actor([&](const ActorRecord& actor) {
        if (!home_of(actor) || is_in_recorded_world(home_of(actor))) actors.push_back(&actor);
    });
    std::ranges::sort(actors, {}, &ActorRecord::guid);

    definitions_.forget();
    add_features(frame);
    add_level(frame);
    for (const ActorRecord* actor : actors) actors_.write_state(frame, *actor);
    // A player that is already under way skips the checkpoint, and so its definitions.
    definitions_.forget();
}

void FrameBuilder::add_features(ByteWriter& frame) const {
    const FeatureManager& manager = *engine_.game()->subsystem<FeatureManager>();
    std::vector<std::string> names = manager.active_features();
    const std::size_t active = names.size();
    for (std::string& name : manager.known_features()) {
        if (manager.state(name) == FeatureState::loaded) names.push_back(std::move(name));
    }
    frame.byte(Tag::features);
    frame.natural(names.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
        frame.text(names[i]);
        frame.byte(i < active);
    }
}

void FrameBuilder::add_level(ByteWriter& frame) const {
    const World* world = engine_.game()->current_world();
    if (world == nullptr) return;
    frame.byte(Tag::level);
    frame.text(world->level().name());
    frame.text(world->level().outer()->name());
    frame.guid(world_.world);
    frame.guid(world_.level);
}

bool FrameBuilder::is_in_recorded_world(NetGuid home) const {
    return home == world_.level || home == world_.world;
}

}  // namespace sheaf::detail::replay
