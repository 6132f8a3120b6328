#include "proxy/apply/object_placer.hpp"

#include "values/object_lookup.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/smoothing_feed.hpp>
#include <sheaf/core/subsystem/subsystem_collection.hpp>

#include <map>
#include <set>
#include <stdexcept>

namespace sheaf::detail {
namespace {

/// The subobjects that a bunch holds only for the sake of calls.
struct Transients {
    /// With whether each is merely hidden.
    std::map<NetGuid, bool> removed;
    /// Those that it removes or may not take, and those that it creates inside them.
    std::set<NetGuid> passing;
    /// The targets of its calls that have yet to run, with their outers. Empty if nothing is passing.
    std::set<NetGuid> called;

    /// A default subobject that is destroyed must be bound all the same, or it would never end.
    bool can_skip(const Block& block) const {
        const auto removal = removed.find(block.guid);
        return removal != removed.end() && (block.kind == BlockKind::create || removal->second);
    }
};

std::set<NetGuid> find_called(const ProxyChannel& channel, const DecodedBunch& bunch) {
    std::map<NetGuid, NetGuid> outers;
    for (const Block& block : bunch.content.blocks) {
        if (block.kind == BlockKind::create) outers[block.guid] = block.outer;
    }
    for (const Export& name : bunch.exports) outers[name.guid] = name.outer;
    std::set<NetGuid> called;
    for (const auto& [call, sequence, bits] : bunch.calls) {
        if (sequence && *sequence < channel.calls.next_sequence()) continue;
        // Each outer is followed once, which also ends a cycle in a forged bunch.
        for (NetGuid guid = call.target; guid && called.insert(guid).second;) {
            const auto outer = outers.find(guid);
            guid = outer != outers.end() ? outer->second : NetGuid{};
        }
    }
    return called;
}

Transients find_transients(const GuidTable& guids, const ProxyChannel& channel, const DecodedBunch& bunch) {
    Transients found;
    for (const Block& block : bunch.content.blocks) {
        if (block.kind == BlockKind::remove) found.removed.emplace(block.guid, block.is_hidden);
        // The last bunch of an actor that has left view may be older than a move, so it takes nothing from another.
        if (block.kind != BlockKind::create || bunch.header.close != CloseReason::irrelevant) continue;
        const Object* held = guids.find(block.guid);
        if (held == nullptr) continue;
        const Replica* replica = replica_of(*held);
        if (replica == nullptr || replica->channel != &channel) found.passing.insert(block.guid);
    }
    for (const auto& [guid, is_hidden] : found.removed) found.passing.insert(guid);
    if (found.passing.empty()) return found;

    for (const Block& block : bunch.content.blocks) {
        const Export* name = block.kind == BlockKind::bind ? bunch.find_name(block.guid, guids) : nullptr;
        if (found.passing.contains(name != nullptr ? name->outer : block.outer)) found.passing.insert(block.guid);
    }
    if (!bunch.calls.empty()) found.called = find_called(channel, bunch);
    return found;
}

/// Whether the subobject with that GUID may be put into `outer`. A forged bunch could make a cycle, or a long chain.
bool can_nest(ProxyChannel& channel, NetGuid guid, const Replica& outer) {
    constexpr int max_depth = 128;
    const Replica* around = &outer;
    for (int depth = 0; around != nullptr; around = channel.find(around->outer)) {
        if (around->guid == guid || around->outer == guid || ++depth > max_depth) return false;
    }
    return true;
}

}  // namespace

Result<> ObjectPlacer::place_subobjects(ProxyChannel& channel, const DecodedBunch& bunch, std::uint64_t serial) {
    if (bunch.content.blocks.size() == 1) return {};
    bunch_serial_ = serial;
    const Transients transients = find_transients(guids_, channel, bunch);
    const auto stay_of = [&](const Block& block) {
        if (!transients.passing.contains(block.guid)) return Stay::lasting;
        if (transients.called.contains(block.guid)) return Stay::called;
        return !bunch.calls.empty() && transients.can_skip(block) ? Stay::spent : Stay::passing;
    };
    for (const Block& block : std::span(bunch.content.blocks).subspan(1)) {
        if (block.kind != BlockKind::create && block.kind != BlockKind::bind) continue;
        const Stay stay = stay_of(block);
        if (Result<> status = add_subobject(channel, bunch, block, stay); !status) return status;

        // A copy whose calls have run is a repeat, and may be older than the object.
        const bool is_copy = stay == Stay::called && channel.find(block.guid)->object == nullptr;
        Object* held = is_copy ? guids_.find(block.guid) : nullptr;
        if (held != nullptr && &held->type() == &block.layout->type && !block.guid.is_static())
            callbacks_.copies().add(*held, channel.actor.object, bunch.content.fields_of(block));
    }
    if (channel.last_moved_by != serial) return {};
    // What hangs below a moved replica has moved with it.
    for (const auto& [guid, replica] : channel.subobjects) {
        const Replica* outer = channel.find(replica.outer);
        if (outer != nullptr && !can_nest(channel, guid, *outer)) return Error{"it moved a subobject too deep"};
    }
    return {};
}

Result<> ObjectPlacer::create(Replica& replica, const ClassLayout& layout, Object* outer) {
    const Class& type = layout.type;
    if (guids_.find(replica.guid) != nullptr)
        return Error{"it created " + guids_.find(replica.guid)->path() + " twice"};
    Object* object = nullptr;
    if (outer != nullptr && !outer->is_destroying()) {
        if (!Lifecycle::can_replicate(type, *outer))
            return Error{"it created a " + type.class_name() + " where none can replicate"};
        if (Result<> fits = Lifecycle::check_outer(type, *outer); !fits) return fits;
        const SubsystemCollection* collection = outer->owned_collection();
        if (type.derives_from<Subsystem>() && (collection == nullptr || !type.derives_from(collection->family())))
            return Error{"it created a " + type.class_name() + " outside a Manager of its family"};
        try {
            object = &Lifecycle::create_proxy(type, *outer);
        } catch (const std::exception& error) {
            // Its constructor may throw, and its default subobjects may not fit where it does.
            return Error{"creating a " + type.class_name() + " in " + outer->path() + " threw: " + error.what()};
        }
        replica.is_new = true;
    }
    writer_.attach(replica, layout, object);
    return {};
}

bool ObjectPlacer::adopt(Replica& replica, const ClassLayout& layout, const Object& level, std::uint32_t key) {
    Object* actor = guids_.find(replica.guid) == nullptr ? adopt_predicted_spawn(layout.type, level, key) : nullptr;
    if (actor == nullptr) return false;
    // Its begin then only tells the observers, since it has begun play.
    replica.is_new = true;
    writer_.attach(replica, layout, actor);
    return true;
}

Result<> ObjectPlacer::bind(Replica& replica, const ClassLayout& layout, Object* object) {
    const Class& type = layout.type;
    if (object != nullptr && object->is_destroying()) object = nullptr;
    if (object != nullptr) {
        const bool has_other_guid = object->net_guid() && object->net_guid() != replica.guid;
        const bool guid_is_taken = guids_.find(replica.guid) != nullptr && guids_.find(replica.guid) != object;
        if (&object->type() != &type || !object->is_replicated())
            return Error{object->path() + " is not a " + type.class_name() + " here"};
        // A default subobject changes channels along with an outer that has moved.
        const Replica* other = replica_of(*object);
        const bool is_bound = other != nullptr && (other->channel == replica.channel || replica.guid.is_static());
        if (is_bound || has_other_guid || guid_is_taken) return Error{"it bound " + object->path() + " twice"};
    }
    replica.is_stable = true;
    writer_.attach(replica, layout, object);
    return {};
}

Result<> ObjectPlacer::add_subobject(ProxyChannel& channel, const DecodedBunch& bunch, const Block& block, Stay stay) {
    Replica* known = channel.find(block.guid);
    if (known == &channel.actor) return {};
    // While its channel was held, another may have taken its object and ended it. Its calls still need one.
    const bool needs_copy = known != nullptr && known->object == nullptr && stay == Stay::called &&
                            block.kind == BlockKind::create && guids_.find(block.guid) == nullptr;
    if (known != nullptr && known->number == block.number && !needs_copy) return {};
    const Export* name = block.kind == BlockKind::bind ? bunch.find_name(block.guid, guids_) : nullptr;
    const NetGuid stated_outer = name != nullptr ? name->outer : block.outer;
    const Replica* outer = stated_outer ? channel.find(stated_outer) : &channel.actor;
    if (outer == nullptr) return Error{"it sent a subobject before its outer"};
    if (!can_nest(channel, block.guid, *outer)) return Error{"it put a subobject inside itself, or too deep"};
    // It may have left and come back while its channel was held, and so have lost its object to another.
    const bool is_back = known != nullptr && known->object == nullptr && outer->object != nullptr &&
                         (stay == Stay::lasting || needs_copy);
    if (known != nullptr && !is_back)
        return known->number == block.number ? Result<>() : renumber(channel, *known, block, *outer);
    if (is_back) {
        if (channel.find_numbered(known->number) == known) channel.by_number.erase(known->number);
        *known = {};
    }
    const bool should_be_static = name != nullptr && outer->guid.is_static();
    if (!block.guid || block.guid.is_static() != should_be_static)
        return Error{"it sent a subobject with a GUID of the wrong kind"};
    if (channel.subobjects.size() >= 2 * limits::subobjects)
        return Error{"it sent more subobjects than limits::subobjects allows"};

    Replica& replica = channel.subobjects[block.guid];
    replica.channel = &channel;
    replica.guid = block.guid;
    replica.outer = outer->guid;
    replica.number = block.number;
    Result<> status = name == nullptr ? create_or_claim(replica, *block.layout, *outer, stay)
                                      : bind_by_name(replica, *block.layout, *name, *outer, stay);
    if (status)
        channel.by_number[block.number] = &replica;
    else
        channel.subobjects.erase(block.guid);
    return status;
}

Result<> ObjectPlacer::bind_by_name(Replica& replica, const ClassLayout& layout, const Export& name,
                                    const Replica& outer, Stay stay) {
    const bool gets_object = outer.object != nullptr && stay != Stay::spent;
    Object* object = gets_object ? find_by_stable_name(*outer.object, name.name) : nullptr;
    if (Result<> status = object != nullptr ? guids_.check(name, *object) : Result<>(); !status) return status;
    return bind(replica, layout, object);
}

Result<> ObjectPlacer::create_or_claim(Replica& replica, const ClassLayout& layout, const Replica& outer, Stay stay) {
    Object* held = guids_.find(replica.guid);
    if (held == nullptr) {
        // An outer that is only passing through may have its object on another channel.
        Object* around = outer.object == nullptr && stay == Stay::called ? guids_.find(outer.guid) : outer.object;
        Result<> status = create(replica, layout, stay == Stay::spent ? nullptr : around);
        if (around != outer.object && replica.object != nullptr) callbacks_.moves().note_guest(*replica.object);
        return status;
    }
    if (&held->type() != &layout.type || !held->is_replicated() || !held->outer()->is_replicated())
        return Error{"it created " + held->path() + " twice"};
    if (stay != Stay::lasting || outer.object == nullptr) {
        writer_.attach(replica, layout, nullptr);
        return {};
    }
    if (Result<> status = move(replica, *held, *outer.object); !status) return status;
    writer_.attach(replica, layout, held);
    return {};
}

Result<> ObjectPlacer::renumber(ProxyChannel& channel, Replica& replica, const Block& block, const Replica& outer) {
    if (replica.is_stable != (block.kind == BlockKind::bind) || (replica.is_stable && replica.outer != outer.guid))
        return Error{"it moved a default subobject"};
    if (replica.moved_by == bunch_serial_) return Error{"it moved an object twice in one bunch"};
    if (channel.find_numbered(replica.number) == &replica) channel.by_number.erase(replica.number);
    channel.by_number[block.number] = &replica;
    replica.number = block.number;
    replica.outer = outer.guid;
    replica.moved_by = channel.last_moved_by = bunch_serial_;
    if (replica.object == nullptr || replica.is_stable) return {};
    if (outer.object != nullptr) return move(replica, *replica.object, *outer.object);
    // Its new outer has come and gone, and it with that.
    guids_.expect_return_of_all(*replica.object);
    callbacks_.removed(*replica.object, EndPlayReason::irrelevant);
    writer_.detach(replica);
    return {};
}

Result<> ObjectPlacer::move(Replica& replica, Object& object, Object& outer) {
    if (const Result<> fits = Lifecycle::check_move(object, outer); !fits)
        return Error{"it moved " + object.path() + " to " + outer.path() + ", but " + fits.error()};
    callbacks_.claimed(object);
    replica.is_new = NetView(object).is_unannounced();
    // A subsystem that only comes along with its Manager keeps its place in the collection.
    if (object.outer() != &outer || !object.is_a<Subsystem>()) Lifecycle::move(object, outer);
    return {};
}

}  // namespace sheaf::detail
