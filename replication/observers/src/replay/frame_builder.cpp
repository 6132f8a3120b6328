#include "replay/frame_builder.hpp"

#include "replay/replay_format.hpp"
#include "replay/stored_value.hpp"

#include <sheaf/core/feature/feature_manager.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>

#include <algorithm>

namespace sheaf::detail::replay {

FrameBuilder::FrameBuilder(Engine& engine, const RecordTable& records, const PackageMap& package_map)
    : engine_(engine), records_(records), package_map_(package_map), definitions_(package_map) {
    subscriptions_.push_back(engine.module_loaded.subscribe([this](Package&) { features_changed_ = true; }));
    subscriptions_.push_back(engine.module_unloading.subscribe([this](Package& package) {
        features_changed_ = true;
        for (const Change& change : records_.change_set()) actors_.note_unloading(*change.actor, package);
    }));
}

void FrameBuilder::note_level(const Level& level) {
    NotedLevel& noted = added_levels_[level.net_guid()];
    noted.world = level.world()->net_guid();
    noted.record.byte(Tag::level_added);
    noted.record.guid(level.net_guid());
    noted.record.text(level.name());
    noted.record.text(level.source_name());
    noted.record.text(level.outer()->name());
}

void FrameBuilder::note_call(const Object& object, const Rpc& rpc, const void* arguments) {
    ByteWriter stored;
    store_value(stored, *rpc.type, arguments, [&](const AnchorPtr& target) {
        // Queueing the call has given GUIDs to all that its arguments can refer to.
        const NetGuid guid = guid_of(target);
        definitions_.need_name(guid);
        return guid;
    });
    ByteWriter& out = calls_.emplace_back(NotedCall{record_of(object)->actor}).record;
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
        if (world_.level) add_changes_of(frame, [&](const ActorRecord& actor) { return is_in_recorded_world(actor); });
        world_ = {world->net_guid(), world->level().net_guid()};
        std::erase_if(added_levels_, [&](const auto& each) { return each.second.world != world_.world; });
        add_level(frame);
    }
    // A world that opened and closed since the last commit is left out, but a survivor may have ended in it.
    add_changes_of(frame, [&](const ActorRecord& actor) {
        return actor.world == 0 || is_in_recorded_world(actor) || actors_.has_written(actor);
    });
    calls_.clear();
    add_removed_levels(frame);
}

void FrameBuilder::add_changes_of(ByteWriter& frame, FunctionRef<bool(const ActorRecord&)> is_wanted) {
    for (auto& [guid, level] : added_levels_) {
        if (level.world == world_.world && !std::exchange(level.is_written, true)) frame.append(level.record.view());
    }
    for (const Change& change : records_.change_set()) {
        if (is_wanted(*change.actor)) actors_.write_changes(frame, *change.actor);
    }
    definitions_.flush(frame);
    for (const NotedCall& call : calls_) {
        if (is_wanted(*call.actor)) frame.append(call.record.view());
    }
}

void FrameBuilder::add_removed_levels(ByteWriter& frame) {
    std::erase_if(added_levels_, [&](const auto& each) {
        if (package_map_.find(each.first) != nullptr) return false;
        frame.byte(Tag::level_removed);
        frame.guid(each.first);
        return true;
    });
}

void FrameBuilder::add_checkpoint(ByteWriter& frame) {
    std::vector<const ActorRecord*> actors;
    records_.for_each_actor([&](const ActorRecord& actor) {
        if (actor.world == 0 || is_in_recorded_world(actor)) actors.push_back(&actor);
    });
    std::ranges::sort(actors, {}, &ActorRecord::guid);

    definitions_.forget();
    add_features(frame);
    add_level(frame);
    for (const auto& [guid, level] : added_levels_) frame.append(level.record.view());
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

bool FrameBuilder::is_in_recorded_world(const ActorRecord& actor) const {
    if (actor.outer_guid == world_.level || actor.outer_guid == world_.world) return true;
    const auto level = added_levels_.find(actor.outer_guid);
    return level != added_levels_.end() && level->second.world == world_.world;
}

}  // namespace sheaf::detail::replay
