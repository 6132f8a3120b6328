#include "proxy/read/packet_reader.hpp"

#include <sheaf/core/world/actor.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/replication/limits.hpp>

#include <algorithm>
#include <cassert>

namespace sheaf::detail {

std::uint64_t PacketReader::start(BitView payload) {
    payload_ = payload;
    in_ = BitReader(payload);
    const PacketPrefix prefix = read_packet_prefix(in_);
    channels_ = ChannelSequence(prefix.channel_order);
    may_repeat_ = false;
    last_open_ = {};
    return prefix.tick;
}

bool PacketReader::next() {
    frame_start_ = in_.position();
    const std::optional<ChannelId> channel = channels_.read(in_);
    if (!channel) return false;
    frame_ = {.channel = *channel, .channel_bits = in_.position() - frame_start_};
    frame_.form = read_bunch_form(in_);
    if (frame_.form != BunchForm::repeat) may_repeat_ = false;
    if (frame_.form == BunchForm::fragment) {
        frame_.joint = read_joint_tag(in_);
        frame_.fragment = read_fragment(in_);
    }
    frame_.bits = payload_.slice(frame_start_, in_.position() - frame_start_);
    frame_.header_bits = frame_.bits.size - frame_.channel_bits - (frame_.fragment ? frame_.fragment->bits.size : 0);
    return !in_.failed();
}

Result<> PacketReader::read_body(const ChannelContext& channel) {
    assert(!frame_.fragment);
    Result<> status = read(in_, frame_.form, channel);
    frame_.bits.size = in_.position() - frame_start_;
    return status;
}

Result<> PacketReader::read_reliable(BitView joined, const ChannelContext& channel) {
    BitReader in(joined);
    return read(in, BunchForm::fragment, channel);
}

Result<> PacketReader::read(BitReader& in, BunchForm form, const ChannelContext& channel) {
    channel_ = &channel;
    if (form != BunchForm::repeat || !may_repeat_) {
        body_.clear();
        body_.content.blocks.emplace_back();
    }
    body_.content.blocks.front().guid = channel.actor;
    body_.content.blocks.front().layout = channel.actor_layout;
    if (form == BunchForm::plain)
        read_content(in, false, *this, body_.content);
    else if (form != BunchForm::repeat)
        read_general(in, form);
    else if (may_repeat_)
        read_repeated_content(in, *this, body_.content);
    else
        in.fail();
    const auto is_update = [](const Block& block) { return block.kind == BlockKind::update; };
    if (form == BunchForm::plain && !std::ranges::all_of(body_.content.blocks, is_update)) in.fail();
    may_repeat_ =
        form == BunchForm::plain || form == BunchForm::repeat || (form == BunchForm::general && body_.is_bare_close());
    channel_ = nullptr;

    if (!in.failed()) return {};
    // A repeat that failed has left the fields of one class with the layout of another.
    body_.clear();
    return status_ ? Error{"it sent a malformed bunch"} : std::exchange(status_, {});
}

void PacketReader::read_general(BitReader& in, BunchForm form) {
    Content& content = body_.content;
    if (form == BunchForm::sibling) {
        if (!last_open_.actor) return in.fail();
        body_.header = {.open = true, .audience = last_open_.audience};
        content.spawn = last_open_.spawn;
        content.sibling_of = last_open_.actor;
    } else {
        const std::size_t start = in.position();
        body_.header = read_bunch_header(in);
        body_.header_bits = in.position() - start;
    }
    read_exports(in);
    read_content(in, body_.header.open, *this, content);
    if (body_.header.has_calls) read_calls(in);
    if (form != BunchForm::fragment && content.spawn && content.spawn->kind != SpawnKind::destroyed)
        last_open_ = {*content.spawn, content.blocks.front().guid, body_.header.audience.value_or(0)};
}

void PacketReader::read_exports(BitReader& in) {
    for (std::size_t start = in.position(); in.read_bool(); start = in.position()) {
        const std::size_t first = body_.exports.size();
        const NetGuid guid = read_export(in, body_.exports);
        body_.export_chains.push_back({guid, body_.exports.size(), in.position() - start});
        if (std::max(body_.exports.size(), body_.export_chains.size()) > limits::channels) in.fail();
        for (const Export& entry : std::span(body_.exports).subspan(first)) {
            if (entry.guid == NetGuid::by_path()) in.fail();
            if (in.failed() || !entry.guid.is_static()) continue;
            status_ = guids_.add_export(entry);
            if (!status_) in.fail();
        }
    }
}

void PacketReader::read_calls(BitReader& in) {
    CallSequence calls(body_.content.blocks.front().guid);
    DecodedBunch::DecodedCall next;
    for (std::size_t start = in.position(); calls.read(in, next.call, next.sequence); start = in.position()) {
        next.bits = in.position() - start;
        body_.calls.push_back(next);
        if (body_.calls.size() > 4 * limits::queued_calls) in.fail();
    }
}

const ClassLayout* PacketReader::layout_of_spawn(const Spawn& spawn) {
    const Object* object = guids_.find(spawn.type);
    const auto* type = cast<Class>(object);
    if (spawn.kind == SpawnKind::spawned) {
        type = object != nullptr && object == object->type().default_object() ? &object->type() : nullptr;
    }
    if (type == nullptr || !type->replicates() || type->derives_from<Actor>() == (spawn.kind == SpawnKind::subsystem)) {
        return unknown("opened a channel with " + guids_.describe(spawn.type) + ", which cannot head one");
    }
    return &layouts_.of(*type);
}

const ClassLayout* PacketReader::layout_of_new(const Block& block, const Content& earlier) {
    if (block.kind == BlockKind::bind) return layout_of_default_subobject(block.guid, earlier);
    const auto* type = cast<Class>(guids_.find(block.class_guid));
    if (type != nullptr && type->replicates() && !type->derives_from<Actor>()) return &layouts_.of(*type);
    return unknown("created a subobject of " + guids_.describe(block.class_guid) + ", which is no class for one");
}

const ObjectCopy* PacketReader::find_numbered(std::uint64_t number) {
    const ObjectCopy* known = channel_->find_numbered(number);
    return known != nullptr ? known
                            : unknown("updated subobject " + std::to_string(number) + ", which is not on that channel");
}

const ClassLayout* PacketReader::layout_of_default_subobject(NetGuid guid, const Content& earlier) {
    const Export* name = body_.find_name(guid, guids_);
    if (name == nullptr) return unknown("bound " + guids_.describe(guid) + " without naming it");
    // A bunch that binds a subobject is complete or creates its outer, so the outer has a block in it.
    const auto outer = std::ranges::find_if(earlier.blocks.rbegin(), earlier.blocks.rend(),
                                            [&](const Block& each) { return each.guid == name->outer; });
    if (outer != earlier.blocks.rend() && outer->layout != nullptr) {
        const Class& type = outer->layout->type;
        for (const DefaultSubobject& entry : type.info().default_subobjects) {
            if (entry.name == name->name) return &layouts_.of(*type.engine().find_class(entry.type.name));
        }
    }
    return unknown("bound the default subobject " + name->name + ", which its outer does not have here");
}

std::nullptr_t PacketReader::unknown(const std::string& what) {
    status_ = Error{"it " + what};
    return nullptr;
}

}  // namespace sheaf::detail
