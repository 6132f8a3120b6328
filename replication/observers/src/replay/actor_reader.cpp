#include "replay/actor_reader.hpp"

#include <sheaf/core/world/actor.hpp>
#include <sheaf/replication/limits.hpp>

#include <algorithm>

namespace sheaf::detail::replay {
namespace {

SpawnKind spawn_kind_of(Origin origin) {
    if (origin == Origin::placed) return SpawnKind::placed;
    return origin == Origin::spawned ? SpawnKind::spawned : SpawnKind::subsystem;
}

CloseReason close_reason_of(Ending ending) {
    if (ending == Ending::lives) return CloseReason::none;
    return ending == Ending::travel ? CloseReason::travel : CloseReason::destroyed;
}

}  // namespace

ActorReader::~ActorReader() {
    for (const auto& [guid, entry] : channels_) {
        if (entry.channel) applier_.abandon(*entry.channel);
    }
}

void ActorReader::start_bunch() {
    bunch_.clear();
    arriving_.clear();
}

Result<> ActorReader::read_actor(ByteReader& in) {
    start_bunch();
    const Origin origin = in.choice(Origin::subsystem);
    const NetGuid guid = in.guid();
    const NetGuid outer = origin != Origin::known ? in.guid() : NetGuid{};
    const RecordedClass& recorded = classes_.read_class(in);
    const auto entry = channels_.find(guid);
    channel_ = entry != channels_.end() ? entry->second.channel.get() : nullptr;
    if (origin != Origin::known && can_open(origin, guid, recorded.type)) {
        bunch_.content.spawn = {.kind = spawn_kind_of(origin), .outer = outer};
        arriving_[guid] = recorded.type;
    }

    read_block(in, recorded, {.guid = guid}, type_of(guid));
    const bool is_skipped = bunch_.content.blocks.empty();
    for (Inner kind{}; (kind = in.choice(Inner::moved_away)) != Inner::end;) {
        if (bunch_.content.blocks.size() + bunch_.exports.size() > 4 * limits::subobjects) in.fail();
        read_inner(in, kind);
    }
    bunch_.header.close = close_reason_of(in.choice(Ending::travel));
    return in.failed() || is_skipped ? Result<>() : apply(guid);
}

bool ActorReader::can_open(Origin origin, NetGuid guid, const Class* type) {
    if (type == nullptr) return false;
    if (type->derives_from<Actor>() == (origin == Origin::subsystem)) {
        mismatches_.skip("the class " + type->class_name(), "it is another kind of object here");
        return false;
    }
    const Object* placed = guids_.find(guid);
    if (origin != Origin::placed || (placed != nullptr && &placed->type() == type)) return true;
    mismatches_.skip(guids_.describe(guid), "the level has no " + type->class_name() + " of that name");
    return false;
}

void ActorReader::read_inner(ByteReader& in, Inner kind) {
    const NetGuid guid = in.guid();
    const bool is_named = kind == Inner::bound || kind == Inner::removed_by_name;
    const NetGuid outer = is_named || kind == Inner::created ? in.guid() : NetGuid{};
    if (is_named) bunch_.exports.push_back({.guid = guid, .outer = outer, .name = std::string(in.text())});
    if (kind == Inner::removed || kind == Inner::removed_by_name || kind == Inner::moved_away) {
        BlockHeader removal{.kind = BlockKind::remove, .guid = guid};
        removal.is_hidden = kind == Inner::moved_away;
        bunch_.content.blocks.push_back({removal});
        return;
    }

    const RecordedClass& recorded = classes_.read_class(in);
    if (kind == Inner::changed) return read_block(in, recorded, {.guid = guid}, type_of(guid));
    const bool is_added = can_add(recorded.type, type_of(outer), is_named ? &bunch_.exports.back() : nullptr);
    if (is_added) arriving_[guid] = recorded.type;
    BlockHeader header{.kind = is_named ? BlockKind::bind : BlockKind::create, .guid = guid, .outer = outer};
    header.number = next_number_++;
    read_block(in, recorded, header, is_added ? recorded.type : nullptr);
}

bool ActorReader::can_add(const Class* type, const Class* outer, const Export* name) {
    if (type == nullptr || outer == nullptr) return false;
    if (name != nullptr) {
        const auto is_it = [&](const DefaultSubobject& each) {
            return each.name == name->name && each.type.name == type->class_name();
        };
        if (std::ranges::any_of(outer->info().default_subobjects, is_it)) return true;
        mismatches_.skip("the default subobject " + outer->class_name() + "." + name->name,
                         "the game has no " + type->class_name() + " of that name");
        return false;
    }
    const std::optional<ClassKey>& within = type->info().within;
    if (!type->derives_from<Actor>() && (!within || outer->derives_from(*within))) return true;
    mismatches_.skip(type->class_name() + " inside " + outer->class_name(), "it cannot live there any more");
    return false;
}

void ActorReader::read_block(ByteReader& in, const RecordedClass& recorded, const BlockHeader& header,
                             const Class* type) {
    Block block{header, type != nullptr ? &layouts_.of(*type) : nullptr};
    Content& content = bunch_.content;
    const bool has_values = type != nullptr && type == recorded.type;
    block.first_field = content.fields.size();
    classes_.read_fields(in, recorded, has_values ? &content.fields : nullptr);
    block.field_count = content.fields.size() - block.first_field;
    if (type != nullptr) content.blocks.push_back(block);
}

const Class* ActorReader::type_of(NetGuid guid) const {
    if (const auto found = arriving_.find(guid); found != arriving_.end()) return found->second;
    const Replica* replica = channel_ != nullptr ? channel_->find(guid) : nullptr;
    return replica != nullptr && replica->object != nullptr ? &replica->object->type() : nullptr;
}

Result<> ActorReader::apply(NetGuid guid) {
    if (channels_.size() > limits::channels) return Error{"it has more actors than limits::channels allows"};
    ChannelEntry& entry = channels_[guid];
    Result<> status = applier_.apply(entry, bunch_);
    if (!entry.channel) channels_.erase(guid);
    return status;
}

Result<> ActorReader::read_missing(ByteReader& in) {
    start_bunch();
    const NetGuid guid = in.guid();
    bunch_.content.spawn = {.kind = SpawnKind::destroyed};
    bunch_.content.blocks.push_back({{.guid = guid}});
    return in.failed() ? Result<>() : apply(guid);
}

void ActorReader::close_all() {
    start_bunch();
    bunch_.header.close = CloseReason::travel;
    for (auto& [guid, entry] : channels_) {
        if (!entry.channel) continue;
        bunch_.content.blocks = {{{.guid = guid}, entry.channel->actor.layout}};
        // An empty block and a close cannot be wrong.
        static_cast<void>(applier_.apply(entry, bunch_));
    }
    channels_.clear();
}

std::vector<const Object*> ActorReader::objects() const {
    std::vector<const Object*> objects;
    for (const auto& [guid, entry] : channels_) {
        if (entry.channel) entry.channel->list_objects(objects);
    }
    std::ranges::sort(objects, {}, &Object::net_guid);
    return objects;
}

}  // namespace sheaf::detail::replay
