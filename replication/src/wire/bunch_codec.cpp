#include "wire/bunch_codec.hpp"

#include "wire/field_codec.hpp"
#include "wire/guid_codec.hpp"

#include <sheaf/core/object/object.hpp>
#include <sheaf/replication/limits.hpp>

#include <limits>

namespace sheaf::detail {
namespace {

constexpr std::uint64_t max_call_sequence = std::uint64_t{1} << 60U;
constexpr unsigned joint_id_order = 4;
constexpr unsigned joint_parts_order = 2;

}  // namespace

BitCode ChannelSequence::restart_at(ChannelId channel) const {
    return varint_code(0, order_).then({1, 1}).then(varint_code(channel, restart_order));
}

void ChannelSequence::write_end(BitWriter& out) const {
    out.write_varint(0, order_);
    out.write_bool(false);
}

std::optional<ChannelId> ChannelSequence::read(BitReader& in) {
    const std::uint64_t step = in.read_varint(order_);
    if (step == 0 && !in.read_bool()) return std::nullopt;
    const std::uint64_t channel = step == 0 ? in.read_varint(restart_order) : next_ + step - 1;
    if (step > limits::channel_ids || channel >= limits::channel_ids) in.fail();
    if (in.failed()) return std::nullopt;
    next_ = static_cast<ChannelId>(channel + 1);
    return static_cast<ChannelId>(channel);
}

void write_bunch_form(BitWriter& out, BunchForm form) {
    out.write(code_of(form));
}

BunchForm read_bunch_form(BitReader& in) {
    std::uint8_t zeros = 0;
    while (static_cast<BunchForm>(zeros) != BunchForm::fragment && !in.read_bool()) ++zeros;
    return static_cast<BunchForm>(zeros);
}

void write_bunch_header(BitWriter& out, const BunchHeader& header) {
    const auto flag = [](bool is_set) { return BitCode{is_set ? 1U : 0U, 1}; };
    BitCode code = flag(header.open).then({static_cast<std::uint64_t>(header.close), 2}).then(flag(header.has_calls));
    if (!header.open) code = code.then(flag(header.audience.has_value()));
    if (header.open || header.audience) code = code.then({header.audience.value_or(0), 2});
    out.write(code);
    if ((header.audience.value_or(0) & group_audience) != 0) {
        out.write_varint(header.group_kinds.size());
        for (const std::string& kind : header.group_kinds) out.write_string(kind);
    }
    if (header.open) out.write_varint(header.first_call);
    if (!header.open || (header.audience.value_or(0) & owner_audience) == 0) return;
    out.write_bool(header.spawn_key.has_value());
    if (header.spawn_key) out.write(*header.spawn_key, 32);
}

BunchHeader read_bunch_header(BitReader& in) {
    BunchHeader header;
    header.open = in.read_bool();
    header.close = static_cast<CloseReason>(in.read(2));
    header.has_calls = in.read_bool();
    if (header.open || in.read_bool()) header.audience = static_cast<Audience>(in.read(2));
    const std::size_t kinds = (header.audience.value_or(0) & group_audience) != 0 ? in.read_size() : 0;
    if (kinds > max_group_kinds + 1) in.fail();
    while (header.group_kinds.size() < kinds && !in.failed())
        header.group_kinds.push_back(in.read_string(max_name_bytes));
    const std::uint64_t first_call = header.open ? in.read_varint() : 0;
    if (first_call > std::numeric_limits<std::uint32_t>::max()) in.fail();
    header.first_call = static_cast<std::uint32_t>(first_call);
    if (header.open && (header.audience.value_or(0) & owner_audience) != 0 && in.read_bool())
        header.spawn_key = static_cast<std::uint32_t>(in.read(32));
    return header;
}

void write_joint_tag(BitWriter& out, const std::optional<JointTag>& tag) {
    out.write_bool(tag.has_value());
    if (!tag) return;
    out.write_varint(tag->id, joint_id_order);
    out.write_varint(tag->parts, joint_parts_order);
}

std::optional<JointTag> read_joint_tag(BitReader& in) {
    if (!in.read_bool()) return std::nullopt;
    const JointTag tag{in.read_varint(joint_id_order), in.read_size(joint_parts_order)};
    if (tag.id == 0 || tag.parts == 0 || tag.parts > limits::channels) in.fail();
    return tag;
}

void CallSequence::write(BitWriter& out, const Call& call, std::optional<std::uint64_t> sequence) {
    write_head(out, call, sequence);
    out.append(call.arguments.bits.view());
}

void CallSequence::write_head(BitWriter& out, const Call& call, std::optional<std::uint64_t> sequence) {
    out.write_bool(true);
    out.write_bool(sequence.has_value());
    if (sequence) out.write_varint(*sequence - std::exchange(next_, *sequence + 1));
    out.write_bool(call.target == actor_);
    if (call.target != actor_) write_guid_near(out, call.target, actor_);
    out.write_varint(call.rpc, 1);
    write_blob_head(out, call.arguments);
}

bool CallSequence::read(BitReader& in, Call& call, std::optional<std::uint64_t>& sequence) {
    if (!in.read_bool()) return false;
    sequence.reset();
    if (in.read_bool()) {
        const std::uint64_t gap = in.read_varint();
        if (gap >= max_call_sequence - next_)
            in.fail();
        else
            next_ += gap + 1;
        sequence = next_ - 1;
    }
    call.target = in.read_bool() ? actor_ : read_guid_near(in, actor_);
    call.rpc = in.read_size(1);
    call.arguments = {};
    read_blob(in, call.arguments);
    return !in.failed();
}

}  // namespace sheaf::detail
