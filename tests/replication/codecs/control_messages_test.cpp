#include "round_trip.hpp"

#include <sheaf/host/control_message.hpp>

#include <cmath>

namespace codecs {

std::uint32_t any_word() {
    return static_cast<std::uint32_t>(any_natural(32));
}

Sync any_sync() {
    Sync sync{any_word(),
              {any_bytes(255), any_bytes(), any_natural(), {any_guid(), any_guid(), any_guid()}},
              some(3, [] { return SyncedFeature{any_bytes(), any_natural(), either()}; })};
    const auto any_field = [] { return SchemaField{any_bytes(), any_bytes(1024)}; };
    if (either()) sync.schema = some(3, [&] { return ClassSchema{any_bytes(), any_bytes(), some(3, any_field)}; });
    sync.tables = some(3, [] { return SyncedTable{any_bytes(), any_bytes(), any_natural(), any_word()}; });
    return sync;
}

KeyValues any_login() {
    const auto entries = some(3, [] { return std::pair(any_bytes(), any_bytes(max_value_bytes)); });
    return {entries.begin(), entries.end()};
}

std::vector<RefusedRequest> any_refusals(std::size_t most) {
    return some(most, [] { return RefusedRequest{any_natural(48), any_bytes(RefusedRequests::max_reason_bytes)}; });
}

ControlMessage any_message() {
    static_assert(std::variant_size_v<ControlMessage> == 12, "draw the new message too");
    const double rate = any_real();
    switch (below(std::variant_size_v<ControlMessage>)) {
        case 0: return Hello{.player_name = any_bytes(), .join_token = any_bytes(1024), .login = any_login()};
        case 1: return Goodbye{static_cast<GoodbyeKind>(below(4)), any_bytes(max_reason_bytes)};
        case 2: return Welcome{any_word(), std::isnan(rate) ? 0 : rate};
        case 3: return any_sync();
        case 4: return SyncReply{any_word()};
        case 5: return Joined{};
        case 6: return FirstView{};
        case 7: return RefusedRequests{any_refusals(3)};
        case 8: return PlayerLogin{any_word(), any_bytes(), any_bytes(1024), any_login()};
        case 9: return PlayerJoined{any_word(), any_word()};
        case 10: return PlayerLeft{any_word(), {static_cast<GoodbyeKind>(below(4)), any_bytes(max_reason_bytes)}};
        default: return LastPacket{any_bytes(1024)};
    }
}

TEST_CASE("A control message is read back, and is refused with bytes too few or too many") {
    check_always([] {
        const ControlMessage sent = any_message();
        std::vector<std::uint8_t> bytes = encode_message(sent);
        expect(decode_message(bytes) == sent);
        expect(!decode_message(std::span(bytes).first(below(bytes.size()))));
        bytes.push_back(static_cast<std::uint8_t>(below(256)));
        expect(!decode_message(bytes));
    });
}

TEST_CASE("Refused requests are split, in order, into messages that fit") {
    check_always([] {
        const std::vector<RefusedRequest> sent = any_refusals(30);
        const std::size_t limit = 1024 + below(2048);
        std::vector<RefusedRequest> read;
        for (const RefusedRequests& batch : batch_refused_requests(sent, limit)) {
            expect(!batch.requests.empty() && encode_message(batch).size() <= limit);
            read.insert(read.end(), batch.requests.begin(), batch.requests.end());
        }
        expect(read == sent);
    });
}

TEST_CASE("A reason that is too long is cut between two letters") {
    check_always([] {
        const std::string tail = any_text();
        const std::string reason = std::string(max_reason_bytes - below(tail.size() + 1), '-') + tail;
        const auto read = std::get<Goodbye>(decode_message(encode_message(Goodbye{.reason = reason})).value()).reason;
        expect(reason.starts_with(read) && read.size() <= max_reason_bytes && read.size() + 4 > max_reason_bytes);
        expect((static_cast<unsigned char>(reason[read.size()]) & 0xc0U) != 0x80);
    });
}

}  // namespace codecs
