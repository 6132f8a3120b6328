#include "stream/ack_block.hpp"

#include <cassert>

namespace sheaf::detail {
namespace {

constexpr unsigned first_range_order = 3;

}  // namespace

void AckBlock::reset(bool fresh, bool wide, Stamp arrival) {
    arrival_ = arrival;
    count_ = 0;
    range_bits_ = 0;
    fresh_ = fresh;
    wide_ = wide;
}

bool AckBlock::add(Range range) {
    assert(range.low <= range.high && (count_ == 0 || range.high + 1 < ranges_[count_ - 1].low));
    const PacketNumber extent = range.high - range.low;
    const std::size_t lead_bits = 2 + (fresh_ ? stamp_bits : 0) + WireNumber{.wide = wide_}.bits();
    const std::size_t cost = count_ == 0 ? lead_bits + varint_bits(extent, first_range_order)
                                         : varint_bits(ranges_[count_ - 1].low - range.high - 2) + varint_bits(extent);
    if (range_bits_ + cost + varint_bits(count_) > max_bits) return false;
    assert(count_ < ranges_.size());
    range_bits_ += cost;
    ranges_[count_++] = range;
    return true;
}

void AckBlock::write(BitWriter& writer) const {
    writer.write_bool(count_ != 0);
    if (count_ == 0) return;
    writer.write_bool(fresh_);
    if (fresh_) writer.write(arrival_, stamp_bits);
    WireNumber{.number = ranges_[0].high, .wide = wide_}.write(writer);
    writer.write_varint(ranges_[0].high - ranges_[0].low, first_range_order);
    writer.write_varint(count_ - 1);
    for (std::size_t index = 1; index < count_; ++index) {
        writer.write_varint(ranges_[index - 1].low - ranges_[index].high - 2);
        writer.write_varint(ranges_[index].high - ranges_[index].low);
    }
}

void AckBlock::read(BitReader& reader, Range sent, PacketNumber largest_acked) {
    reset(false, false);
    if (!reader.read_bool()) return;
    fresh_ = reader.read_bool();
    if (fresh_) arrival_ = static_cast<Stamp>(reader.read(stamp_bits));
    const WireNumber newest = WireNumber::read(reader, largest_acked);
    wide_ = newest.wide;

    const auto read_range = [&](PacketNumber high, unsigned order) {
        const std::uint64_t extent = reader.read_varint(order);
        const bool was_sent = high >= sent.low && high <= sent.high && extent <= high - sent.low;
        if (!was_sent || !add({.low = high - extent, .high = high})) reader.fail();
    };
    read_range(newest.number, first_range_order);
    for (std::uint64_t more = reader.read_varint(); more != 0 && !reader.failed(); --more) {
        const PacketNumber gap_top = ranges_[count_ - 1].low - 1;
        const std::uint64_t gap_extent = reader.read_varint();
        read_range(gap_extent < gap_top ? gap_top - gap_extent - 1 : 0, 0);
    }
}

}  // namespace sheaf::detail
