#include "proxy/read/packet_reader.hpp"

#include <sheaf/core/world/actor.hpp>
#include <sheaf/core/world/engine.hpp>

#include <algorithm>
#include <utility>

namespace sheaf::detail {

Result<> PacketReader::read_body(const ChannelContext& channel) {
    channel_ = &channel;
    return finish(read_frame_body({channel.actor, channel.actor_layout}));
}

Result<> PacketReader::read_reliable(BitView joined, const ChannelContext& channel) {
    channel_ = &channel;
    return finish(read_joined_body(joined, {channel.actor, channel.actor_layout}));
}

Result<> PacketReader::finish(bool is_read) {
    channel_ = nullptr;
    if (is_read) return {};
    return status_ ? Error{"it sent a malformed bunch"} : std::exchange(status_, {});
}

bool PacketReader::take_export(const Export& entry) {
    status_ = guids_.add_export(entry);
    return static_cast<bool>(status_);
}

bool PacketReader::identify_spawned(const Spawn& spawn, Block& actor) {
    const Object* object = guids_.find(spawn.type);
    const auto* type = cast<Class>(object);
    if (spawn.kind == SpawnKind::spawned) {
        type = object != nullptr && object == object->type().default_object() ? &object->type() : nullptr;
    }
    if (type == nullptr || !type->replicates() || type->derives_from<Actor>() == (spawn.kind == SpawnKind::subsystem)) {
        return unknown("opened a channel with " + guids_.describe(spawn.type) + ", which cannot head one");
    }
    actor.layout = &layouts_.of(*type);
    return true;
}

bool PacketReader::identify_new(Block& block, const Content& earlier) {
    if (block.kind == BlockKind::bind) return identify_default_subobject(block, earlier);
    const auto* type = cast<Class>(guids_.find(block.class_guid));
    if (type == nullptr || !type->replicates() || type->derives_from<Actor>())
        return unknown("created a subobject of " + guids_.describe(block.class_guid) + ", which is no class for one");
    block.layout = &layouts_.of(*type);
    return true;
}

bool PacketReader::identify_numbered(Block& block) {
    const ObjectCopy* known = channel_->find_numbered(block.number);
    if (known == nullptr)
        return unknown("updated subobject " + std::to_string(block.number) + ", which is not on that channel");
    block.guid = known->guid;
    block.layout = known->layout;
    return true;
}

bool PacketReader::identify_default_subobject(Block& block, const Content& earlier) {
    const Export* name = body().find_name(block.guid, guids_);
    if (name == nullptr) return unknown("bound " + guids_.describe(block.guid) + " without naming it");
    // A bunch that binds a subobject is complete or creates its outer, so the outer has a block in it.
    const auto outer = std::ranges::find_if(earlier.blocks.rbegin(), earlier.blocks.rend(),
                                            [&](const Block& each) { return each.guid == name->outer; });
    if (outer != earlier.blocks.rend() && outer->layout != nullptr) {
        const Class& type = outer->layout->type;
        for (const DefaultSubobject& entry : type.info().default_subobjects) {
            if (entry.name != name->name) continue;
            block.layout = &layouts_.of(*type.engine().find_class(entry.type.name));
            return true;
        }
    }
    return unknown("bound the default subobject " + name->name + ", which its outer does not have here");
}

bool PacketReader::unknown(const std::string& what) {
    status_ = Error{"it " + what};
    return false;
}

}  // namespace sheaf::detail
