#include "proxy/apply/bunch_applier.hpp"

#include "values/object_lookup.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/subsystem/subsystem_collection.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>
#include <sheaf/core/world/world.hpp>

#include <algorithm>
#include <ranges>
#include <tuple>

namespace sheaf::detail {
namespace {

using Omitted = ReplicaWriter::Omitted;

EndPlayReason end_play_reason(CloseReason reason) {
    if (reason == CloseReason::irrelevant) return EndPlayReason::irrelevant;
    return reason == CloseReason::travel ? EndPlayReason::travel : EndPlayReason::destroyed;
}

bool is_inside_ended(ProxyChannel& channel, const Replica& replica) {
    const Replica* around = &replica;
    while (around != nullptr && !around->has_ended) around = channel.find(around->outer);
    return around != nullptr;
}

}  // namespace

Result<> BunchApplier::apply(ChannelEntry& entry, const DecodedBunch& bunch) {
    const Content& content = bunch.content;
    if (content.spawn && content.spawn->kind == SpawnKind::destroyed) {
        Object* placed = guids_.find(content.blocks.front().guid);
        if (entry.channel || (placed != nullptr && (!placed->is_a<Actor>() || !placed->net_guid().is_static() ||
                                                    replica_of(*placed) != nullptr))) {
            return Error{"it destroyed something that is no placed actor"};
        }
        if (placed != nullptr) callbacks_.closed(*placed, EndPlayReason::destroyed);
        return {};
    }
    if (content.spawn) {
        if (Result<> status = open(entry, bunch, *content.spawn); !status) return status;
    }
    // A close may arrive for a channel whose open was lost.
    if (!entry.channel && bunch.header.close != CloseReason::none) return {};
    if (!entry.channel) return Error{"it updated a channel that is not open"};

    ProxyChannel& channel = *entry.channel;
    if (bunch.header.audience) set_audience(channel, *bunch.header.audience, bunch.header.group_kinds);
    if (Result<> status = apply_blocks(channel, bunch); !status) return status;
    if (Result<> status = take_calls(channel, bunch, true); !status) return status;
    if (content.spawn && channel.actor.is_stable && channel.actor.object != nullptr)
        writer_.reset_set_aside(*channel.actor.object);
    begin_and_end_subobjects(channel, bunch);
    if (bunch.header.close != CloseReason::none) {
        close(channel, bunch.header.close);
        entry.channel.reset();
    }
    return {};
}

Result<> BunchApplier::apply_values(ProxyChannel& channel, const Content& content) {
    ++bunch_serial_;
    for (const Block& block : content.blocks) {
        Replica* replica = &block == content.blocks.data() ? &channel.actor : channel.find_numbered(block.number);
        if (Result<> status = apply_block(*replica, content, block, Omitted::unchanged); !status) return status;
    }
    return {};
}

Result<> BunchApplier::apply_block(Replica& replica, const Content& content, const Block& block, Omitted omitted) {
    // A block of a few bits can make us copy a large struct, so one bunch must not hold many for one object.
    if (std::exchange(replica.updated_by, bunch_serial_) == bunch_serial_)
        return Error{"it set an object twice in one bunch"};
    return writer_.apply(replica, content.fields_of(block), omitted);
}

Result<> BunchApplier::open(ChannelEntry& entry, const DecodedBunch& bunch, const Spawn& spawn) {
    const Block& block = bunch.content.blocks.front();
    if (entry.channel) {
        const Replica& actor = entry.channel->actor;
        if (actor.guid != block.guid || actor.layout != block.layout)
            return Error{"it opened a channel that is in use"};
        follow_level(actor, spawn);
        return {};
    }
    if (!block.guid || block.guid.is_static() != (spawn.kind == SpawnKind::placed))
        return Error{"it opened a channel with a GUID of the wrong kind"};

    auto channel = std::make_unique<ProxyChannel>();
    channel->calls = ReorderBuffer<Call>(bunch.header.first_call);
    Replica& actor = channel->actor;
    actor.channel = channel.get();
    actor.guid = block.guid;
    Object* outer = guids_.find(spawn.outer);
    // An actor that has changed levels may be named in one that this client has left or will never load.
    if (outer == nullptr && spawn.kind == SpawnKind::spawned &&
        (bunch.header.close != CloseReason::none || block.type()->info().survives_travel)) {
        if (const World* world = block.type()->engine().game()->current_world()) outer = &world->level();
    }
    if (spawn.kind != SpawnKind::placed && (outer == nullptr || outer->is_replicated())) {
        return Error{"it spawned into " + guids_.describe(spawn.outer) +
                     ", which is not this client's level, world or game"};
    }
    const std::optional<std::uint32_t>& key = bunch.header.spawn_key;
    Result<> status;
    if (spawn.kind == SpawnKind::placed)
        status = placer_.bind(actor, *block.layout, guids_.find(block.guid));
    else if (!key || !placer_.adopt(actor, *block.layout, *outer, *key))
        status = placer_.create(actor, *block.layout, outer);
    if (!status) return status;
    entry.layout = actor.layout;
    entry.object = actor.object;
    entry.row = actor.values.row();
    entry.anchor = AnchorPtr::of(actor.object).get();
    entry.channel = std::move(channel);
    entry.actor = block.guid;
    entry.class_name = block.type()->recipe().key.name;
    entry.generation_starts_after = entry.newest_packet;
    return {};
}

void BunchApplier::follow_level(const Replica& actor, const Spawn& spawn) {
    auto* level = cast<Level>(guids_.find(spawn.outer));
    if (spawn.kind != SpawnKind::spawned || actor.is_stable || actor.object == nullptr || level == nullptr ||
        level == actor.object->outer() || !Lifecycle::check_move(*actor.object, *level))
        return;
    callbacks_.claimed(*actor.object);
    Lifecycle::move(*actor.object, *level);
}

void BunchApplier::set_audience(ProxyChannel& channel, Audience audience, const std::vector<std::string>& group_kinds) {
    channel.group_kinds = group_kinds;
    const Audience changed = std::exchange(channel.audience, audience) ^ audience;
    auto* actor = cast<Actor>(channel.actor.object);
    if (actor == nullptr || (changed & owner_audience) == 0) return;
    ActorAccess::set_owned_by_this_client(*actor, (audience & owner_audience) != 0);
    callbacks_.ownership_changed(*actor);
}

Result<> BunchApplier::apply_blocks(ProxyChannel& channel, const DecodedBunch& bunch) {
    const Content& content = bunch.content;
    // All are created before any value is set, so that references among them resolve at once.
    if (Result<> status = placer_.place_subobjects(channel, bunch, ++bunch_serial_); !status) return status;
    for (const Block& block : content.blocks) {
        if (block.kind == BlockKind::remove) continue;
        Replica* replica = channel.find(block.guid);
        if (replica == nullptr || replica->layout != block.layout) return Error{"it sent a block for the wrong object"};
        Omitted omitted = bunch.header.audience ? Omitted::conditional_are_default : Omitted::unchanged;
        if (content.is_whole(block) && !keeps_omitted_) omitted = Omitted::all_are_default;
        replica->is_listed = bunch.header.audience.has_value();
        const Replica* outer = channel.find(replica->outer);
        if (replica->is_listed && outer != nullptr && !outer->is_listed)
            return Error{"it listed a subobject without its outer"};
        if (Result<> status = apply_block(*replica, content, block, omitted); !status) return status;
    }
    return {};
}

Result<> BunchApplier::take_calls(ProxyChannel& channel, const DecodedBunch& bunch, bool with_unreliable) {
    const auto take = [&](Call&& call, bool is_reliable) {
        const Replica* target = channel.find(call.target);
        if (target == nullptr) return;
        // One that has moved on may have its object on another channel by now.
        Object* object = target->object != nullptr ? target->object : guids_.find(call.target);
        if (object == nullptr || !object->is_replicated()) return;
        if (object != target->object) callbacks_.moves().request_reordering();
        callbacks_.call(*object, std::move(call), is_reliable, channel.actor.object);
    };
    const auto deliver = [&](Call&& call) { take(std::move(call), true); };
    for (const auto& [call, sequence, bits] : bunch.calls) {
        if (sequence && !channel.calls.accept(*sequence, Call(call), call.arguments.bytes(), calls_held_, deliver)) {
            return Error{"it sent more calls out of order than limits::queued_calls allows"};
        }
        if (!sequence && with_unreliable) take(Call(call), false);
    }
    return {};
}

void BunchApplier::begin_and_end_subobjects(ProxyChannel& channel, const DecodedBunch& bunch) {
    const std::span<const Block> blocks = std::span(bunch.content.blocks).subspan(1);
    const bool is_complete = bunch.header.audience.has_value();
    bool any_leaves = is_complete || channel.last_moved_by == bunch_serial_;
    for (const Block& block : blocks) {
        Replica* replica = block.kind == BlockKind::remove ? channel.find(block.guid) : nullptr;
        if (replica == nullptr || replica == &channel.actor) continue;
        any_leaves = true;
        replica->is_destroyed = !block.is_hidden;
        // A default subobject that is hidden stays, so what is inside it does not go with it.
        replica->is_removed = !(block.is_hidden && replica->is_stable);
    }
    if (any_leaves) list_replicas(channel, is_complete);

    begin(channel.actor);
    for (const Block& block : blocks) {
        if (block.kind == BlockKind::remove) remove(channel, bunch, block);
        if (block.kind != BlockKind::create) continue;
        Replica& replica = *channel.find(block.guid);
        if (block.has_moved && replica.is_new && replica.object != nullptr) callbacks_.moved_in(*replica.object);
        // After moves within the actor, an outer's removal may come before an inner that is sent for its calls.
        if (any_leaves && !replica.is_listed && is_inside_ended(channel, replica))
            callbacks_.moves().request_reordering();
        begin(replica);
    }
    if (any_leaves) drop_replicas(channel);
}

void BunchApplier::list_replicas(ProxyChannel& channel, bool is_complete) {
    // What is inside a removed subobject goes with it.
    for (auto& [guid, replica] : channel.subobjects) {
        // A bunch that moves an object has a block for all inside it that this client may see.
        bool needs_block = is_complete;
        const Replica* around = &replica;
        for (; around != nullptr && !around->is_removed; around = channel.find(around->outer))
            needs_block = needs_block || around->moved_by == bunch_serial_;
        const bool is_shown = !needs_block || replica.updated_by == bunch_serial_;
        if (around == nullptr && !is_shown) hide(replica, false);
        replica.is_listed = around == nullptr && is_shown;
    }
}

void BunchApplier::begin(Replica& replica) {
    if (!std::exchange(replica.is_new, false) || replica.object == nullptr) return;
    // A subsystem can begin only once the one that it replaces has ended. That removal may come later in a replay, or
    // only with that of their Manager.
    if (replica.object->is_a<Subsystem>()) {
        for_each_inner(*replica.object->outer(), [&](Object& sibling) {
            Replica* older = &sibling.type() == &replica.object->type() ? replica_of(sibling) : nullptr;
            // Numbers count within one channel. World and game-instance subsystems have a channel each.
            if (older != nullptr && older->channel != replica.channel && sibling.outer()->is_replicated()) return;
            if (older != nullptr && std::tie(older->number, older->guid) < std::tie(replica.number, replica.guid) &&
                !std::exchange(older->is_replaced, true))
                callbacks_.removed(sibling, EndPlayReason::destroyed);
        });
    }
    callbacks_.created(*replica.object);
}

void BunchApplier::remove(ProxyChannel& channel, const DecodedBunch& bunch, const Block& block) {
    if (block.guid == channel.actor.guid) return;
    Object* object = nullptr;
    if (Replica* replica = channel.find(block.guid)) {
        // A peer may list a removal ahead of its object.
        begin(*replica);
        replica->is_removed = replica->is_listed = false;
        replica->has_ended = true;
        if (block.is_hidden && replica->object != nullptr && !replica->is_stable)
            callbacks_.moves().note_taken_away(*replica->object);
        if (block.is_hidden) return hide(*replica, true);
        object = replica->object;
    } else if (const Export* name = block.is_hidden ? nullptr : bunch.find_name(block.guid, guids_)) {
        // A default subobject that was gone before this client ever bound it.
        const Replica* outer = channel.find(name->outer);
        if (outer != nullptr && outer->object != nullptr) object = find_by_stable_name(*outer->object, name->name);
        if (object != nullptr && replica_of(*object) == nullptr) writer_.forget(*object);
    }
    if (object != nullptr)
        callbacks_.removed(*object, EndPlayReason::destroyed);
    else if (Object* moved = block.is_hidden ? nullptr : guids_.find(block.guid))
        callbacks_.moves().note_destroyed(*moved);
}

void BunchApplier::hide(Replica& replica, bool may_have_calls) {
    Object* object = replica.object;
    if (object == nullptr) return;
    guids_.expect_return_of_all(*object, [](const Object& inner) {
        const Replica* held = replica_of(inner);
        return held != nullptr && !held->is_destroyed;
    });
    if (!replica.is_stable) return callbacks_.removed(*object, EndPlayReason::irrelevant);
    // A default subobject cannot be removed, so it is reset to its defaults.
    writer_.set_aside(replica);
    if (may_have_calls || callbacks_.has_waiting_inside(*object))
        callbacks_.hidden(*object);
    else
        writer_.reset_if_set_aside(*object);
}

void BunchApplier::drop_replicas(ProxyChannel& channel) {
    for (auto entry = channel.subobjects.begin(); entry != channel.subobjects.end();) {
        if (std::exchange(entry->second.is_listed, false)) {
            ++entry;
        } else {
            writer_.detach(entry->second);
            if (channel.find_numbered(entry->second.number) == &entry->second)
                channel.by_number.erase(entry->second.number);
            entry = channel.subobjects.erase(entry);
        }
    }
}

void BunchApplier::close(ProxyChannel& channel, CloseReason reason) {
    Replica& actor = channel.actor;
    const bool may_return = reason == CloseReason::irrelevant;
    if (reason == CloseReason::travel) callbacks_.moves().note_travel();
    for (const auto& [guid, replica] : channel.subobjects) {
        if (replica.object == nullptr) continue;
        callbacks_.moves().note_closing(*replica.object, actor.object);
        if (may_return) guids_.expect_return(guid);
    }
    if (may_return) {
        if (actor.object != nullptr) callbacks_.left_relevance(*actor.object);
        if (actor.is_stable) set_audience(channel, 0);
        guids_.expect_return(actor.guid);
    }
    if (!actor.is_stable || reason == CloseReason::destroyed) {
        if (actor.object != nullptr) callbacks_.closed(*actor.object, end_play_reason(reason));
    } else if (reason != CloseReason::travel) {
        // A placed actor stays as it is, less what the server added to it. At a travel, all of it ends with the world.
        for (const auto& [guid, replica] : channel.subobjects | std::views::reverse) {
            if (replica.object != nullptr && !replica.is_stable)
                callbacks_.closed(*replica.object, end_play_reason(reason));
        }
    }
    if (actor.is_stable && reason != CloseReason::destroyed) set_aside(channel, reason);
    if (reason == CloseReason::destroyed && actor.object != nullptr && callbacks_.lingers(*actor.object)) {
        writer_.set_lingering(actor);
        for (auto& [guid, replica] : channel.subobjects) writer_.set_lingering(replica);
    }
    abandon(channel);
}

void BunchApplier::set_aside(ProxyChannel& channel, CloseReason reason) {
    writer_.set_aside(channel.actor);
    for (auto& [guid, replica] : channel.subobjects) {
        if (replica.is_stable || reason == CloseReason::travel) writer_.set_aside(replica);
    }
}

void BunchApplier::abandon(ProxyChannel& channel) {
    writer_.detach(channel.actor);
    for (auto& [guid, replica] : channel.subobjects) writer_.detach(replica);
    channel.calls.clear(calls_held_);
}

}  // namespace sheaf::detail
