#include "replay/frame_player.hpp"

#include <sheaf/core/content/level_file.hpp>
#include <sheaf/core/detail/level_access.hpp>
#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/feature/feature_manager.hpp>
#include <sheaf/core/world/engine.hpp>

#include <algorithm>
#include <stdexcept>

namespace sheaf::detail::replay {
namespace {

bool is_object_name(std::string_view name) {
    return !name.empty() && name.size() <= max_name_bytes && name.find('/') == std::string_view::npos;
}

}  // namespace

FramePlayer::FramePlayer(Engine& engine) : engine_(engine), mismatches_(engine.log()) {
    // A property that the replay does not know keeps what the class or the level gave it.
    applier_.keep_omitted();
    subscriptions_.push_back(engine.module_unloading.subscribe([this](Package&) { classes_.forget_matches(); }));
    subscriptions_.push_back(engine.module_loaded.subscribe([this](Package&) {
        classes_.forget_matches();
        guids_.retry_exports();
    }));
    set_net_driver(engine_, this);
}

FramePlayer::~FramePlayer() {
    set_net_driver(engine_, nullptr);
    guids_.release_all();
}

Result<> FramePlayer::play(std::string_view records) {
    for (ByteReader in(records); !in.at_end();) {
        Result<> status = play_record(in);
        if (in.failed()) return Error{"it has a malformed record"};
        if (guids_.is_overfull()) return Error{"it names more objects than a client keeps track of"};
        if (!status) return status;
    }
    if (engine_.game()->current_world() == nullptr) return Error{"it opens no level"};
    Result<> status = callbacks_.run();
    if (status) GameAccess::complete_first_view(*engine_.game());
    return status;
}

Result<> FramePlayer::clear() {
    actors_.close_all();
    return callbacks_.run();
}

Result<> FramePlayer::play_record(ByteReader& in) {
    switch (in.choice(Tag::moved)) {
        case Tag::features: play_features(in); return {};
        case Tag::level: return play_level(in);
        case Tag::type: classes_.read_definition(in); return {};
        case Tag::name: return play_name(in);
        case Tag::actor: return actors_.read_actor(in);
        case Tag::missing: return actors_.read_missing(in);
        case Tag::call: play_call(in); return {};
        case Tag::level_added: return play_added_level(in);
        case Tag::level_removed: return play_removed_level(in);
        case Tag::moved: play_move(in); return {};
    }
    in.fail();
    return {};
}

void FramePlayer::play_features(ByteReader& in) {
    FeatureManager& manager = *engine_.game()->subsystem<FeatureManager>();
    std::vector<std::string> active;
    for (std::size_t left = in.count(); left > 0; --left) {
        const std::string name(in.text());
        const bool is_active = in.choice(true);
        if (in.failed()) return;
        if (const Result<void> loaded = manager.load(name); !loaded)
            mismatches_.skip("the feature " + name, loaded.error());
        else if (is_active && std::ranges::find(active, name) == active.end())
            active.push_back(name);
    }
    if (const Result<void> followed = FeatureAccess::follow_server(manager, active); !followed)
        mismatches_.skip("a change of features", followed.error());
}

Result<> FramePlayer::play_level(ByteReader& in) {
    const std::string name(in.text());
    const std::string package(in.text());
    const NetGuid world_guid = in.guid();
    const NetGuid level_guid = in.guid();
    if (!is_object_name(name) || !world_guid.is_static() || !level_guid.is_static() || world_guid == level_guid)
        in.fail();
    if (in.failed()) return {};
    if (Result<> status = callbacks_.run(); !status) return status;

    writer_.forget_level_values();
    World& world = engine_.open_level(find_level(name, package));
    if (guids_.find(world_guid) != nullptr || guids_.find(level_guid) != nullptr)
        return Error{"it gives a level the GUID of another object"};
    guids_.bind(world_guid, world);
    guids_.bind(level_guid, world.level());
    guids_.retry_exports();
    return {};
}

Result<> FramePlayer::play_added_level(ByteReader& in) {
    const NetGuid guid = in.guid();
    const std::string name(in.text());
    const std::string source(in.text());
    const std::string package(in.text());
    if (!guid.is_static() || guid == NetGuid::by_path() || !is_object_name(name) || !is_object_name(source)) in.fail();
    if (in.failed()) return {};
    if (Result<> status = callbacks_.run(); !status) return status;
    World* world = engine_.game()->current_world();
    if (world == nullptr) return Error{"it adds a level before it opens one"};
    if (guids_.find(guid) != nullptr) return Error{"it gives a level the GUID of another object"};

    try {
        Level& level = LevelAccess::build_added(*world, find_level(source, package), {.name = name});
        guids_.bind(guid, level);
        LevelAccess::replicate(level);
        guids_.retry_exports();
        LevelAccess::start_added(level);
    } catch (const std::invalid_argument& error) {
        return Error{error.what()};
    }
    return {};
}

Result<> FramePlayer::play_removed_level(ByteReader& in) {
    const NetGuid guid = in.guid();
    // Its actors' last calls run first.
    if (Result<> status = callbacks_.run(); !status) return status;
    auto* level = cast<Level>(guids_.find(guid));
    if (level == nullptr || !level->is_added()) return Error{"it removes a level that it has not added"};
    writer_.forget_level_values(*level);
    LevelAccess::remove_added(*level, EndPlayReason::travel);
    Lifecycle::free_pending_destroy(engine_);
    guids_.forget_levels({guid});
    return {};
}

void FramePlayer::play_move(ByteReader& in) {
    auto* actor = cast<Actor>(guids_.find(in.guid()));
    const NetGuid level = in.guid();
    if (const Replica* replica = actor != nullptr ? replica_of(*actor) : nullptr)
        applier_.follow_level(*replica, {.kind = SpawnKind::spawned, .outer = level});
}

LevelDescription FramePlayer::find_level(const std::string& name, const std::string& package) {
    const Result<LevelDescription> found = load_level_by_name(engine_, name);
    if (!found) mismatches_.skip("what the level " + name + " places", found.error());
    LevelDescription level = found ? *found : LevelDescription{.name = name};
    // The same file may have lain elsewhere on the server, and paths should be the server's.
    if (package == LevelDescription().package || engine_.find_package(package) != nullptr) level.package = package;
    return level;
}

Result<> FramePlayer::play_name(ByteReader& in) {
    const Export entry{.guid = in.guid(), .outer = in.guid(), .name = std::string(in.text()), .no_load = true};
    if (!entry.guid.is_static() || entry.guid == NetGuid::by_path() || !is_object_name(entry.name)) in.fail();
    return in.failed() ? Result<>() : guids_.add_export(entry);
}

void FramePlayer::play_call(ByteReader& in) {
    Object* target = guids_.find(in.guid());
    const RecordedClass& recorded = classes_.read_class(in);
    std::optional<Call> call = classes_.read_call(in, recorded);
    if (call && target != nullptr && &target->type() == recorded.type && target->is_replicated())
        callbacks_.call(*target, std::move(*call));
}

void FramePlayer::object_registered(Object& object) {
    if (is_static(object)) writer_.keep_level_values(object);
}

void FramePlayer::object_released(Object& object) {
    writer_.forget(object);
    if (object.net_guid().is_static()) writer_.forget_level_values(object);
    guids_.unbind(object);
}

CallResult FramePlayer::send_call(Object& object, const Rpc& rpc, const void* /*arguments*/, Connection* /*target*/) {
    call_refused(object, rpc, "a replay has no server");
    return CallResult::refused;
}

void FramePlayer::call_refused(const Object& object, const Rpc& rpc, std::string_view reason) {
    mismatches_.warn(object.type().class_name() + "." + rpc.name + " was refused: " + std::string(reason));
}

}  // namespace sheaf::detail::replay
