#include "catch.hpp"

#include <sheaf/host/control_message.hpp>
#include <sheaf/net/detail/bit_writer.hpp>
#include <sheaf/net/detail/secure_transport.hpp>

#include <random>

namespace control_message_test {

using namespace sheaf::detail;
using Bytes = std::vector<std::uint8_t>;

std::vector<ControlMessage> samples() {
    return {Hello{.player_name = "ada"},
            Hello{.player_name = "ada", .join_token = std::string(1024, 't')},
            Hello{.player_name = "ada", .login = {{"hero", "mage"}, {"title", ""}}},
            RefusedRequests{{{0, "gone"}, {1ULL << 40U, ""}}},
            Goodbye{GoodbyeKind::kicked, "enough"},
            Welcome{7, 62.5},
            Sync{.number = 2,
                 .level = {"yard", "duel", 0x1122334455667788, {{3}, {5}}},
                 .features = {{"paint", 9, true}, {"armour", 10, false}},
                 .schema = Schema{{"Crate", "duel", {{"parent", "Actor"}, {"property weight", "int32"}}}}},
            Sync{.number = 3, .tables = {{"items", "market", 0x8877665544332211, 2}}},
            Welcome{7, 30, 86'400.5},
            Sync{.number = 4,
                 .added_levels = {.loaded = {{{9}, "cave_2", "cave", "duel", 77}}, .removed = {{11}, {13}}},
                 .epoch = 3,
                 .reloaded = {{"duel", 0x1020304050607080, 3, 2}},
                 .restart = {1ULL << 40U, 17}},
            SyncReply{2},
            SyncReply{4, 1ULL << 40U},
            PlayerLogin{3, "bob", std::string(1024, 't'), {{"hero", "mage"}}},
            PlayerJoined{3, 9},
            PlayerLeft{3, {GoodbyeKind::kicked, "enough"}},
            Joined{},
            FirstView{}};
}

TEST_CASE("every control message reads back, and no shorter or longer one does") {
    for (const ControlMessage& message : samples()) {
        Bytes bytes = encode_message(message);
        CHECK(decode_message(bytes) == message);
        for (std::size_t size = 0; size < bytes.size(); ++size) CHECK(!decode_message({bytes.data(), size}));
        bytes.push_back(0);
        CHECK(!decode_message(bytes));
    }
}

TEST_CASE("the hello and the goodbye keep their bytes") {
    CHECK(encode_message(Hello{.version = 0x0201}) == Bytes{0, 'S', 'H', 'E', 'F', 1, 2, 0, 0});
    // A length of 2 is the bits 1, 0, 1, 0, and the letters follow unaligned.
    CHECK(encode_message(Goodbye{GoodbyeKind::refused, "no"}) == Bytes{1, 1, 0xe5, 0xf6, 0x06});
    CHECK(decode_message(Bytes{0, 'S', 'H', 'E', 'F', 99, 0, 0, 0, 0xff, 0xff}) ==
          ControlMessage(Hello{.version = 99}));
    CHECK(!decode_message(Bytes{0, 'S', 'H', 'E', 'X', 99, 0, 0, 0}));
}

TEST_CASE("a long reason is cut between letters") {
    std::string reason = "x";
    for (int count = 0; count < 3000; ++count) reason += "\u00e9";
    const auto read = decode_message(encode_message(Goodbye{GoodbyeKind::fault, reason}));
    CHECK(std::get<Goodbye>(read.value()).reason == reason.substr(0, max_reason_bytes - 1));
}

TEST_CASE("a count that the message cannot back is refused") {
    BitWriter bits;
    bits.write(3, 8);
    bits.write(1, 32);
    bits.write_string("yard");
    bits.write_string("duel");
    for (int word = 0; word < 3; ++word) bits.write(1, 64);
    bits.write_varint(GENERATE(std::uint64_t{4000}, std::uint64_t{1} << 60U));
    CHECK(!decode_message(bits.bytes()));
}

TEST_CASE("a sync with too many reloaded modules or added levels is refused") {
    CHECK(decode_message(encode_message(Sync{.reloaded = std::vector<ReloadedModule>(4096)})));
    CHECK(!decode_message(encode_message(Sync{.reloaded = std::vector<ReloadedModule>(4097)})));
    CHECK(!decode_message(encode_message(Sync{.added_levels = {.removed = std::vector<sheaf::NetGuid>(65'537)}})));
}

TEST_CASE("the largest hello that a client may send fits any transport") {
    Hello hello{.player_name = std::string(64, 'a'), .join_token = std::string(1024, 't')};
    const std::size_t entry_bytes = sheaf::max_key_value_bytes / sheaf::max_key_values;
    for (std::size_t i = 0; i < sheaf::max_key_values; ++i)
        hello.login[std::to_string(100 + i)].assign(entry_bytes - 3, 'x');
    CHECK(encode_message(hello).size() <= sheaf::Transport::smallest_message_limit - secure_message_overhead);
}

TEST_CASE("a hello that has a login option twice is refused") {
    const std::string second_key = GENERATE("hero", "skin");
    BitWriter bits;
    bits.write(0, 8);
    for (const char letter : std::string_view("SHEF")) bits.write(static_cast<std::uint8_t>(letter), 8);
    bits.write(protocol_version, 32);
    bits.write_string("ada");
    bits.write_string("");
    bits.write_varint(2);
    for (const char* text : {"hero", "mage", second_key.c_str(), "red"}) bits.write_string(text);
    CHECK(decode_message(bits.bytes()).has_value() == (second_key == "skin"));
}

TEST_CASE("refused requests go in order, in batches that fit a message") {
    const std::size_t max_bytes = GENERATE(4000U, 1U << 20U);
    std::vector<RefusedRequest> requests;
    for (std::uint64_t id = 0; id < 600; ++id) requests.push_back({~id, std::string(id, 'x')});
    std::vector<RefusedRequest> read;
    for (const RefusedRequests& batch : batch_refused_requests(requests, max_bytes)) {
        const Bytes bytes = encode_message(batch);
        CHECK(bytes.size() <= max_bytes);
        std::ranges::copy(std::get<RefusedRequests>(decode_message(bytes).value()).requests, std::back_inserter(read));
    }
    for (RefusedRequest& each : requests) each.reason = each.reason.substr(0, RefusedRequests::max_reason_bytes);
    CHECK(read == requests);
    CHECK(!decode_message(encode_message(RefusedRequests{requests})));
}

TEST_CASE("a damaged control message is refused, or is another valid one") {
    std::mt19937 random(1);
    std::size_t refused = 0;
    for (int round = 0; round < 300; ++round) {
        for (const ControlMessage& message : samples()) {
            Bytes bytes = encode_message(message);
            bytes[random() % bytes.size()] = static_cast<std::uint8_t>(random());
            if (const auto read = decode_message(bytes)) {
                REQUIRE(decode_message(encode_message(*read)));
            } else {
                ++refused;
            }
        }
    }
    CHECK(refused > 0);
}

TEST_CASE("a player's name is short and printable UTF-8") {
    for (const char* name : {"ada", "Ada Lovelace", "\u00c5sa", "\u6797", "\U0001F33E"}) CHECK(check_player_name(name));
    CHECK(check_player_name(std::string(64, 'a')));
    CHECK(!check_player_name(std::string(65, 'a')));
    for (const char* name : {"", " ada", "ada ", "a\nb", "\x1b[2J", "a\x7f", "\xc2\x9b", "\xe2\x80\xa8", "\xff", "\x80",
                             "\xc3", "\xc3(", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80"}) {
        CHECK(!check_player_name(name));
    }
}

}  // namespace control_message_test
