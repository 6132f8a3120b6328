#include "round_trip.hpp"
#include "wire/bunch_codec.hpp"

#include <sheaf/replication/limits.hpp>

namespace codecs {

TEST_CASE("A packet's tick and its channels are read back in any order, within their sizes") {
    check_always([] {
        const PacketPrefix prefix{any_natural(56), static_cast<unsigned>(below(16))};
        ChannelId last = 0;
        const std::vector<ChannelId> sent = some(6, [&] {
            return last = static_cast<ChannelId>((either() ? last + any_natural(4) : any_natural(23)) %
                                                 limits::channel_ids);
        });
        const auto write = [&](BitWriter& out) {
            std::size_t start = out.size();
            const auto added = [&] { return out.size() - std::exchange(start, out.size()); };
            write_packet_prefix(out, prefix);
            expect(added() <= PacketPrefix::max_bits);
            ChannelSequence slots(prefix.channel_order);
            for (const ChannelId slot : sent) {
                slots.write(out, slot);
                expect(added() <= ChannelSequence::max_bits);
            }
            slots.write_end(out);
            expect(added() <= ChannelSequence::end_bits);
        };
        expect_round_trip(write, [&](BitReader& in) {
            const PacketPrefix read_prefix = read_packet_prefix(in);
            ChannelSequence slots(read_prefix.channel_order);
            std::vector<ChannelId> read;
            while (const std::optional<ChannelId> slot = slots.read(in)) read.push_back(*slot);
            return read_prefix.tick == prefix.tick && read == sent;
        });
    });
}

TEST_CASE("A bunch's form and its header are read back") {
    check_always([] {
        const auto form = static_cast<BunchForm>(below(static_cast<std::uint64_t>(BunchForm::fragment) + 1));
        expect_round_trip([&](BitWriter& out) { write_bunch_form(out, form); },
                          [&](BitReader& in) { return read_bunch_form(in) == form; });

        BunchHeader sent{.open = either(), .close = static_cast<CloseReason>(below(4)), .has_calls = either()};
        if (sent.open) sent.first_call = static_cast<std::uint32_t>(any_natural(32));
        if (sent.open || either()) sent.audience = static_cast<Audience>(below(4));
        if ((sent.audience.value_or(0) & group_audience) != 0)
            sent.group_kinds = some(max_group_kinds, [] { return any_bytes().substr(0, 20); });
        expect_round_trip([&](BitWriter& out) { write_bunch_header(out, sent); },
                          [&](BitReader& in) { return read_bunch_header(in) == sent; });
    });
}

TEST_CASE("A joint's tag is read back, within its size") {
    check_always([] {
        const JointTag sent{1 + any_natural(40), 1 + below(limits::channels)};
        expect_round_trip([&](BitWriter& out) { write_joint_tag(out, sent); },
                          [&](BitReader& in) {
                              const std::optional<JointTag> read = read_joint_tag(in);
                              return read && read->id == sent.id && read->parts == sent.parts &&
                                     in.position() <= JointTag::max_bits;
                          });
    });
}

TEST_CASE("A fragment is read back, within its size") {
    check_always([] {
        const std::size_t count = 1 + any_natural(17);
        const std::size_t index = either() ? count - 1 : below(count);
        BitWriter bits;
        // Only the last may be short.
        if (index + 1 < count) bits.write_string(std::string(256, 'x'));
        bits.append(any_bits().view());
        const Fragment sent{any_natural(48), index, count, bits.view()};
        expect_round_trip([&](BitWriter& out) { write_fragment(out, sent); },
                          [&](BitReader& in) {
                              const Fragment read = read_fragment(in);
                              return read.message_id == sent.message_id && read.index == index && read.count == count &&
                                     read.bits == sent.bits && in.position() <= bits.size() + max_fragment_header_bits;
                          });
    });
}

}  // namespace codecs
