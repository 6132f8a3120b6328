#include "round_trip.hpp"
#include "stream/ack_block.hpp"

#include <sheaf/net/detail/packet_stream.hpp>

#include <algorithm>

namespace codecs {

TEST_CASE("A packet number is read back from any distance that its form allows") {
    check_always([] {
        const bool is_wide = either();
        const PacketNumber known = 1 + any_natural(50);
        const PacketNumber highest = known + (is_wide ? PacketNumber{1} << 31U : narrow_reach);
        const WireNumber sent{highest - any_natural(is_wide ? 32 : 16) % highest, is_wide};
        expect_round_trip([&](BitWriter& out) { sent.write(out); },
                          [&](BitReader& in) {
                              const WireNumber read = WireNumber::read(in, known);
                              return read.number == sent.number && read.wide == is_wide;
                          });
    });
}

TEST_CASE("An ack block is read back, within its size") {
    check_always([] {
        const PacketNumber newest = 1 + any_natural(50);
        const bool is_fresh = either();
        AckBlock sent;
        sent.reset(is_fresh, either(), static_cast<AckBlock::Stamp>(is_fresh ? any_natural(16) : 0));
        PacketNumber high = newest;
        for (std::size_t left = any_natural(7); left > 0; --left) {
            const PacketNumber low = high - any_natural(12) % high;
            const PacketNumber gap = 1 + any_natural(12);
            if (!sent.add({low, high}) || low <= gap + 1) break;
            high = low - gap - 1;
        }
        const auto same = [](AckBlock::Range a, AckBlock::Range b) { return a.low == b.low && a.high == b.high; };
        const auto reads_back = [&](BitReader& in) {
            AckBlock read;
            read.read(in, {1, newest}, newest);
            return std::ranges::equal(read.ranges(), sent.ranges(), same) && in.position() == sent.bits() &&
                   (read.ranges().empty() || (read.fresh() == is_fresh && read.arrival() == sent.arrival()));
        };
        expect(sent.bits() <= AckBlock::max_bits);
        expect_round_trip([&](BitWriter& out) { sent.write(out); }, reads_back);
    });
}

TEST_CASE("Packet headers give each packet's number, and ack exactly the packets that were accepted") {
    check_always([] {
        const PacketNumber first = 1 + any_natural(40);
        PacketStream sender(first);
        PacketStream receiver(first);
        const auto send = [](PacketStream& from, PacketStream& to, bool arrives, bool wants_ack) {
            BitWriter out;
            const std::size_t promised = from.header_bits();
            const PacketNumber number = from.begin_packet(out, {});
            from.end_packet(out.bytes().size(), wants_ack);
            expect(out.size() == promised && promised <= PacketStream::max_header_bits);
            if (!arrives) return number;
            BitReader in(out.view());
            expect(to.read_header(in, {}) == number && in.remaining() == 0);
            to.accept(number, wants_ack);
            return number;
        };
        std::vector<PacketNumber> accepted;
        for (const char pick : any_bytes(200)) {
            const bool arrives = (pick & 3) != 0;
            const PacketNumber number = send(sender, receiver, arrives, true);
            if (arrives) accepted.push_back(number);
            if ((pick & 0x3c) == 0) send(receiver, sender, true, false);
        }
        while (receiver.owes_ack()) send(receiver, sender, true, false);

        std::vector<DeliveryStatus> statuses;
        sender.poll({}, statuses);
        std::erase_if(statuses, [](const DeliveryStatus& status) { return !status.acked; });
        expect(std::ranges::equal(statuses, accepted, {}, &DeliveryStatus::number));
    });
}

TEST_CASE("No bits ack a packet that was never sent") {
    check_always([] {
        const PacketNumber first = 1 + any_natural(20);
        const AckBlock::Range sent{first, first + any_natural(10)};
        BitWriter noise;
        noise.write(3, 2);
        noise.write(any_natural(16), AckBlock::stamp_bits);
        WireNumber{sent.high + 1 - any_natural(4)}.write(noise);
        noise.append(any_bits().view());
        BitReader in(noise.view());
        AckBlock read;
        read.read(in, sent, sent.low);
        PacketNumber ceiling = sent.high + 1;
        for (const AckBlock::Range& range : read.ranges()) {
            expect(sent.low <= range.low && range.low <= range.high && range.high < ceiling);
            ceiling = range.low;
        }
    });
}

}  // namespace codecs
