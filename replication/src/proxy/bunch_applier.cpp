#include "proxy/bunch_applier.hpp"

#include "values/static_lookup.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/subsystem/subsystem_collection.hpp>

#include <algorithm>
#include <stdexcept>

namespace sheaf::detail {
namespace {

using Omitted = ReplicaWriter::Omitted;

EndPlayReason end_play_reason(CloseReason reason) {
    if (reason == CloseReason::irrelevant) return EndPlayReason::irrelevant;
    return reason == CloseReason::travel ? EndPlayReason::travel : EndPlayReason::destroyed;
}

}  // namespace

std::string BunchApplier::apply(ProxySlot& slot, ReceivedBunch& bunch) {
    const Content& content = bunch.content;
    if (content.spawn && content.spawn->kind == SpawnKind::destroyed) {
        Object* placed = guids_.find(content.blocks.front().guid);
        if (slot.channel || (placed != nullptr && (!placed->is_a<Actor>() || !placed->net_guid().is_static() ||
                                                   replica_of(*placed) != nullptr))) {
            return "it destroyed something that is no placed actor";
        }
        if (placed != nullptr) arrivals_.remove(*placed, EndPlayReason::destroyed);
        return {};
    }
    if (content.spawn) {
        if (std::string problem = open(slot, content, *content.spawn); !problem.empty()) return problem;
    }
    // The close of a channel whose open never came.
    if (!slot.channel) return bunch.header.close != CloseReason::none ? "" : "it updated a channel that is not open";

    ProxyChannel& channel = *slot.channel;
    if (bunch.header.audience) set_audience(channel, *bunch.header.audience);
    if (std::string problem = apply_blocks(channel, bunch); !problem.empty()) return problem;
    if (std::string problem = take_calls(channel, bunch, true); !problem.empty()) return problem;
    remove_subobjects(channel, bunch);
    if (content.spawn && channel.actor.is_stable && channel.actor.object != nullptr)
        writer_.reset_set_aside(*channel.actor.object);
    if (bunch.header.close != CloseReason::none) {
        close(channel, bunch.header.close);
        slot.channel.reset();
    }
    return {};
}

std::string BunchApplier::open(ProxySlot& slot, const Content& content, const Spawn& spawn) {
    const Block& block = content.blocks.front();
    if (slot.channel) {
        const Replica& actor = slot.channel->actor;
        return actor.guid == block.guid && &actor.layout->type == block.type ? ""
                                                                             : "it opened a channel that is in use";
    }
    if (!block.guid || block.guid.is_static() != (spawn.kind == SpawnKind::placed))
        return "it opened a channel with a GUID of the wrong kind";

    auto channel = std::make_unique<ProxyChannel>();
    Replica& actor = channel->actor;
    actor.channel = channel.get();
    actor.guid = block.guid;
    Object* outer = guids_.find(spawn.outer);
    if (spawn.kind != SpawnKind::placed && (outer == nullptr || outer->is_replicated())) {
        return "it spawned into " + guids_.describe(spawn.outer) + ", which is not this client's level, world or game";
    }
    std::string problem = spawn.kind == SpawnKind::placed ? bind(actor, *block.type, guids_.find(block.guid))
                                                          : create(actor, *block.type, outer);
    if (!problem.empty()) return problem;
    slot.channel = std::move(channel);
    slot.actor = block.guid;
    slot.class_name = block.type->recipe().key.name;
    slot.generation_starts_after = slot.newest_packet;
    return {};
}

std::string BunchApplier::create(Replica& replica, const Class& type, Object* outer) {
    if (guids_.find(replica.guid) != nullptr) return "it created " + guids_.find(replica.guid)->path() + " twice";
    Object* object = nullptr;
    if (outer != nullptr && !outer->is_destroying()) {
        if (!Lifecycle::can_replicate(type, *outer))
            return "it created a " + type.class_name() + " where none can replicate";
        if (std::string problem = Lifecycle::why_not_within(type, *outer); !problem.empty()) return problem;
        const SubsystemCollection* collection = outer->owned_collection();
        if (type.derives_from<Subsystem>() && (collection == nullptr || !type.derives_from(collection->family())))
            return "it created a " + type.class_name() + " outside a Manager of its family";
        try {
            object = &Lifecycle::create_proxy(type, *outer);
        } catch (const std::exception& error) {
            // Its constructor may throw, and its default subobjects may not fit where it does.
            return "creating a " + type.class_name() + " in " + outer->path() + " threw: " + error.what();
        }
        arrivals_.created(*object);
    }
    writer_.attach(replica, type, object);
    return {};
}

std::string BunchApplier::bind(Replica& replica, const Class& type, Object* object) {
    if (object != nullptr && object->is_destroying()) object = nullptr;
    if (object != nullptr) {
        const bool has_other_guid = object->net_guid() && object->net_guid() != replica.guid;
        const bool guid_is_taken = guids_.find(replica.guid) != nullptr && guids_.find(replica.guid) != object;
        if (&object->type() != &type || !object->is_replicated())
            return object->path() + " is not a " + type.class_name() + " here";
        if (replica_of(*object) != nullptr || has_other_guid || guid_is_taken)
            return "it bound " + object->path() + " twice";
    }
    replica.is_stable = true;
    writer_.attach(replica, type, object);
    return {};
}

void BunchApplier::set_audience(ProxyChannel& channel, Audience audience) {
    const Audience changed = std::exchange(channel.audience, audience) ^ audience;
    auto* actor = cast<Actor>(channel.actor.object);
    if (actor == nullptr || (changed & owner_audience) == 0) return;
    ActorAccess::set_owned_by_this_client(*actor, (audience & owner_audience) != 0);
    arrivals_.ownership_changed(*actor);
}

std::string BunchApplier::apply_blocks(ProxyChannel& channel, ReceivedBunch& bunch) {
    Content& content = bunch.content;
    // All are created before any value is set, so that references among them resolve at once.
    for (const Block& block : std::span(content.blocks).subspan(1)) {
        if (block.kind != BlockKind::create && block.kind != BlockKind::bind) continue;
        if (std::string problem = add_subobject(channel, bunch, block); !problem.empty()) return problem;
    }
    for (const Block& block : content.blocks) {
        if (block.kind == BlockKind::remove) continue;
        Replica* replica = channel.find(block.guid);
        if (replica == nullptr || &replica->layout->type != block.type) return "it sent a block for the wrong object";
        Omitted omitted = bunch.header.audience ? Omitted::conditional_are_default : Omitted::unchanged;
        if (content.is_whole(block) && !keeps_omitted_) omitted = Omitted::all_are_default;
        replica->is_listed = bunch.header.audience.has_value();
        const Replica* outer = channel.find(replica->outer);
        if (replica->is_listed && outer != nullptr && !outer->is_listed)
            return "it listed a subobject without its outer";
        if (std::string problem = writer_.apply(*replica, content.fields_of(block), omitted); !problem.empty())
            return problem;
    }
    return {};
}

std::string BunchApplier::add_subobject(ProxyChannel& channel, const ReceivedBunch& bunch, const Block& block) {
    if (channel.find(block.guid) != nullptr) return {};
    const Export* name = block.kind == BlockKind::bind ? bunch.find_name(block.guid, guids_) : nullptr;
    const NetGuid stated_outer = name != nullptr ? name->outer : block.outer;
    const Replica* outer = stated_outer ? channel.find(stated_outer) : &channel.actor;
    if (outer == nullptr) return "it sent a subobject before its outer";
    const bool should_be_static = name != nullptr && outer->guid.is_static();
    if (!block.guid || block.guid.is_static() != should_be_static)
        return "it sent a subobject with a GUID of the wrong kind";
    if (channel.subobjects.size() >= 2 * limits::subobjects)
        return "it sent more subobjects than limits::subobjects allows";

    Replica& replica = channel.subobjects[block.guid];
    replica.channel = &channel;
    replica.guid = block.guid;
    replica.outer = outer->guid;
    std::string problem;
    if (name == nullptr) {
        problem = create(replica, *block.type, outer->object);
    } else {
        Object* object = outer->object != nullptr ? find_by_stable_name(*outer->object, name->name) : nullptr;
        if (object != nullptr) problem = guids_.check(*name, *object);
        if (problem.empty()) problem = bind(replica, *block.type, object);
    }
    if (!problem.empty()) channel.subobjects.erase(block.guid);
    return problem;
}

std::string BunchApplier::take_calls(ProxyChannel& channel, ReceivedBunch& bunch, bool with_unreliable) {
    const auto deliver = [&](Call&& call) {
        const Replica* target = channel.find(call.target);
        if (target != nullptr && target->object != nullptr) arrivals_.call(*target->object, std::move(call));
    };
    for (const auto& [call, sequence, bits] : bunch.calls) {
        if (sequence && !channel.calls.accept(*sequence, Call(call), call.arguments.bytes(), calls_held_, deliver)) {
            return "it sent more calls out of order than limits::queued_calls allows";
        }
        if (!sequence && with_unreliable) deliver(Call(call));
    }
    return {};
}

void BunchApplier::remove_subobjects(ProxyChannel& channel, const ReceivedBunch& bunch) {
    bool any_leaves = bunch.header.audience.has_value();
    for (const Block& block : bunch.content.blocks) {
        if (block.kind != BlockKind::remove || block.guid == channel.actor.guid) continue;
        Object* object = nullptr;
        if (Replica* replica = channel.find(block.guid)) {
            replica->is_destroyed = any_leaves = true;
            object = replica->object;
        } else if (const Export* name = bunch.find_name(block.guid, guids_)) {
            // A default subobject that was gone before this client ever bound it.
            const Replica* outer = channel.find(name->outer);
            if (outer != nullptr && outer->object != nullptr) object = find_by_stable_name(*outer->object, name->name);
            if (object != nullptr && replica_of(*object) == nullptr) writer_.forget(*object);
        }
        if (object != nullptr) arrivals_.remove(*object, EndPlayReason::destroyed);
    }
    if (any_leaves) sweep(channel, bunch.header.audience.has_value());
}

void BunchApplier::sweep(ProxyChannel& channel, bool drops_unlisted) {
    const auto is_destroyed = [&](const Replica* replica) {
        while (replica != nullptr && !replica->is_destroyed) replica = channel.find(replica->outer);
        return replica != nullptr;
    };
    std::vector<Replica*> leaving;
    for (auto& [guid, replica] : channel.subobjects) {
        if (is_destroyed(&replica)) {
            leaving.push_back(&replica);
        } else if (drops_unlisted && !replica.is_listed) {
            leaving.push_back(&replica);
            // A default subobject cannot go, so it forgets what it was told.
            if (replica.is_stable) writer_.apply(replica, {}, Omitted::all_are_default);
            withdraw(replica, EndPlayReason::irrelevant);
        }
        replica.is_listed = false;
    }
    for (Replica* replica : leaving) {
        writer_.detach(*replica);
        channel.subobjects.erase(NetGuid(replica->guid));
    }
}

void BunchApplier::withdraw(Replica& replica, EndPlayReason reason) {
    if (replica.object == nullptr) return;
    if (reason == EndPlayReason::irrelevant) guids_.expect_return(replica.guid);
    if (!replica.is_stable) arrivals_.remove(*replica.object, reason);
}

void BunchApplier::close(ProxyChannel& channel, CloseReason reason) {
    Replica& actor = channel.actor;
    if (actor.object != nullptr && reason == CloseReason::irrelevant) arrivals_.left_relevance(*actor.object);
    if (actor.object != nullptr && reason == CloseReason::destroyed) {
        arrivals_.remove(*actor.object, EndPlayReason::destroyed);
    } else {
        // A placed actor stays as it is, less what the server added to it.
        if (actor.is_stable && reason == CloseReason::irrelevant) set_audience(channel, 0);
        withdraw(actor, end_play_reason(reason));
        std::ranges::for_each(channel.subobjects.rbegin(), channel.subobjects.rend(),
                              [&](auto& entry) { withdraw(entry.second, end_play_reason(reason)); });
    }
    if (actor.is_stable && reason != CloseReason::destroyed) {
        writer_.set_aside(actor);
        for (auto& [guid, replica] : channel.subobjects) {
            if (replica.is_stable) writer_.set_aside(replica);
        }
    }
    abandon(channel);
}

void BunchApplier::abandon(ProxyChannel& channel) {
    writer_.detach(channel.actor);
    for (auto& [guid, replica] : channel.subobjects) writer_.detach(replica);
    channel.calls.clear(calls_held_);
}

}  // namespace sheaf::detail
