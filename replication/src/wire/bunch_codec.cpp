#include "wire/bunch_codec.hpp"

#include "wire/field_codec.hpp"
#include "wire/guid_codec.hpp"

#include <sheaf/replication/limits.hpp>

namespace sheaf::detail {
namespace {

constexpr unsigned channel_order = 8;
constexpr std::uint64_t max_call_sequence = std::uint64_t{1} << 60U;

}  // namespace

void ChannelSequence::write(BitWriter& out, ChannelId channel) {
    if (is_ahead(channel)) {
        const BitCode step = step_to(channel);
        out.write(step.bits, step.size);
    } else {
        out.write_varint(0, order_);
        out.write_bool(true);
        out.write_varint(channel, channel_order);
    }
    pass(channel);
}

void ChannelSequence::write_end(BitWriter& out) const {
    out.write_varint(0, order_);
    out.write_bool(false);
}

std::optional<ChannelId> ChannelSequence::read(BitReader& in) {
    const std::uint64_t step = in.read_varint(order_);
    if (step == 0 && !in.read_bool()) return std::nullopt;
    const std::uint64_t channel = step == 0 ? in.read_varint(channel_order) : next_ + step - 1;
    if (step > limits::channels || channel >= limits::channels) in.fail();
    if (in.failed()) return std::nullopt;
    next_ = static_cast<ChannelId>(channel + 1);
    return static_cast<ChannelId>(channel);
}

void write_bunch_form(BitWriter& out, BunchForm form) {
    out.write(code_of(form).bits, code_of(form).size);
}

BunchForm read_bunch_form(BitReader& in) {
    std::uint8_t zeros = 0;
    while (static_cast<BunchForm>(zeros) != BunchForm::fragment && !in.read_bool()) ++zeros;
    return static_cast<BunchForm>(zeros);
}

void write_bunch_header(BitWriter& out, const BunchHeader& header) {
    out.write_bool(header.open);
    out.write(static_cast<std::uint64_t>(header.close), 2);
    out.write_bool(header.has_calls);
    if (!header.open) out.write_bool(header.audience.has_value());
    if (header.open || header.audience) out.write(header.audience.value_or(0), 2);
}

BunchHeader read_bunch_header(BitReader& in) {
    BunchHeader header;
    header.open = in.read_bool();
    header.close = static_cast<CloseReason>(in.read(2));
    header.has_calls = in.read_bool();
    if (header.open || in.read_bool()) header.audience = static_cast<Audience>(in.read(2));
    return header;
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
    call.rpc = in.read_varint(1);
    call.arguments = {};
    read_blob(in, call.arguments);
    return !in.failed();
}

}  // namespace sheaf::detail
