#include "any_fields.hpp"
#include "wire/bunch_codec.hpp"
#include "wire/server_call_codec.hpp"

namespace codecs {

TEST_CASE("A bunch's calls are read back") {
    check_always([] {
        const NetGuid actor = any_guid();
        std::uint64_t next = any_natural(40);
        const auto sent = some(3, [&] {
            const std::optional<std::uint64_t> sequence = either() ? std::optional(next) : std::nullopt;
            next += 1 + any_natural(4);
            return std::pair(Call{either() ? actor : any_guid(), any_natural(16), any_blob()}, sequence);
        });
        const auto write = [&](BitWriter& out) {
            CallSequence calls(actor);
            for (const auto& [call, sequence] : sent) calls.write(out, call, sequence);
            CallSequence::write_end(out);
        };
        expect_round_trip(write, [&](BitReader& in) {
            CallSequence calls(actor);
            Call call;
            std::optional<std::uint64_t> sequence;
            std::size_t same = 0;
            for (std::size_t i = 0; calls.read(in, call, sequence); ++i) {
                if (i == sent.size()) return false;
                const auto& [meant, meant_sequence] = sent[i];
                same += static_cast<std::size_t>(call.target == meant.target && call.rpc == meant.rpc &&
                                                 call.arguments == meant.arguments && sequence == meant_sequence);
            }
            return same == sent.size();
        });
    });
}

TEST_CASE("A client's call is read back, and is refused if cut short ahead of its arguments") {
    check_always([] {
        const auto any_name = [] {
            return ObjectName{either() ? any_guid() : NetGuid{}, some(3, [] { return any_bytes() + "x"; })};
        };
        const auto is_same = [](const ObjectName& a, const ObjectName& b) {
            return a.base == b.base && a.path == b.path;
        };
        const BitString arguments = any_bits();
        const ServerCall sent{any_name(), any_natural(16), some(3, any_name), arguments.view(), either()};
        BitWriter out;
        write_server_call(out, sent);

        BitReader in(out.view());
        const ServerCall read = read_server_call(in);
        expect(!in.failed() && is_same(read.target, sent.target) && read.rpc == sent.rpc);
        expect(read.is_request == sent.is_request);
        expect(std::ranges::equal(read.references, sent.references, is_same) && read.arguments == sent.arguments);

        BitReader cut(out.view().slice(0, below(out.size() - arguments.size())));
        read_server_call(cut);
        expect(cut.failed());
    });
}

TEST_CASE("A piece of a client's call is read back, within its size") {
    check_always([] {
        const BitString bits = any_bits(2000);
        CallPiece sent{.fragment = {.count = 1, .bits = bits.view()}};
        const std::size_t count = 1 + any_natural(10);
        if (either()) sent = {true, {any_natural(48), count - 1, count, bits.view()}};
        expect_round_trip([&](BitWriter& out) { write_call_piece(out, sent); },
                          [&](BitReader& in) {
                              const std::optional<CallPiece> read = read_call_piece(in);
                              return read && read->is_reliable == sent.is_reliable &&
                                     read->fragment.message_id == sent.fragment.message_id &&
                                     read->fragment.index == sent.fragment.index &&
                                     read->fragment.count == sent.fragment.count &&
                                     read->fragment.bits == sent.fragment.bits &&
                                     in.position() < bits.size() + max_piece_header_bits;
                          });
    });
}

}  // namespace codecs
