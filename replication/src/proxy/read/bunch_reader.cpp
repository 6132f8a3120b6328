#include "proxy/read/bunch_reader.hpp"

#include <sheaf/replication/limits.hpp>

#include <algorithm>
#include <cassert>

namespace sheaf::detail {

std::uint64_t BunchReader::start(BitView payload) {
    payload_ = payload;
    in_ = BitReader(payload);
    const PacketPrefix prefix = read_packet_prefix(in_);
    channels_ = ChannelSequence(prefix.channel_order);
    may_repeat_ = false;
    last_open_ = {};
    return prefix.tick;
}

bool BunchReader::next() {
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

bool BunchReader::read_frame_body(const Head& head) {
    assert(!frame_.fragment);
    const bool is_read = read(in_, frame_.form, head);
    frame_.bits.size = in_.position() - frame_start_;
    return is_read;
}

bool BunchReader::read_joined_body(BitView joined, const Head& head) {
    BitReader in(joined);
    return read(in, BunchForm::fragment, head);
}

bool BunchReader::read(BitReader& in, BunchForm form, const Head& head) {
    if (form != BunchForm::repeat || !may_repeat_) {
        body_.clear();
        body_.content.blocks.emplace_back();
    }
    Block& actor = body_.content.blocks.front();
    actor.guid = head.actor;
    actor.layout = head.layout;
    actor.plan = head.plan;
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

    if (!in.failed()) return true;
    // A repeat that failed has left the fields of one class with the layout of another.
    body_.clear();
    return false;
}

void BunchReader::read_general(BitReader& in, BunchForm form) {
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

void BunchReader::read_exports(BitReader& in) {
    for (std::size_t start = in.position(); in.read_bool(); start = in.position()) {
        const std::size_t first = body_.exports.size();
        const NetGuid guid = read_export(in, body_.exports);
        body_.export_chains.push_back({guid, body_.exports.size(), in.position() - start});
        if (std::max(body_.exports.size(), body_.export_chains.size()) > limits::channels) in.fail();
        for (const Export& entry : std::span(body_.exports).subspan(first)) {
            if (entry.guid == NetGuid::by_path()) in.fail();
            if (!in.failed() && entry.guid.is_static() && !take_export(entry)) in.fail();
        }
    }
}

void BunchReader::read_calls(BitReader& in) {
    CallSequence calls(body_.content.blocks.front().guid);
    DecodedBunch::DecodedCall next;
    for (std::size_t start = in.position(); calls.read(in, next.call, next.sequence); start = in.position()) {
        next.bits = in.position() - start;
        body_.calls.push_back(next);
        if (body_.calls.size() > 4 * limits::queued_calls) in.fail();
    }
}

}  // namespace sheaf::detail
