#include "secure/signing.hpp"
#include "watched_link.hpp"

#include <algorithm>

namespace key_exchange_test {

using namespace watched_link;
using sheaf::SecretKey;

TEST_CASE("a client keeps the first key that it sees, and accepts a pinned one") {
    WatchedLink link;
    if (GENERATE(false, true)) *link.pin = link.key.public_key();
    link.connect();
    CHECK(*link.pin == link.key.public_key());
}

TEST_CASE("a client leaves a server with another key, and names both") {
    const sheaf::PublicKey expected = SecretKey::generate().public_key();
    WatchedLink link(expected);
    link.settle();
    CHECK(link.client_log == Log{"1 closed: the server's key is " + link.key.public_key().text() +
                                 ", not the expected " + expected.text()});
    CHECK(*link.pin == expected);
}

TEST_CASE("no byte of the key exchange can be changed unnoticed") {
    const bool is_offer = GENERATE(true, false);
    for (std::size_t index = 0; index < (is_offer ? 40U : 136U); ++index) {
        WatchedLink link;
        (is_offer ? link.edit_up : link.edit_down) = [&](Bytes& message) { message.at(index) ^= 1U; };
        link.settle();
        CAPTURE(is_offer, index);
        REQUIRE(link.client_log.size() == 1);
        CHECK_THAT(link.client_log[0], ContainsSubstring("closed: "));
        CHECK(!*link.pin);
    }
}

TEST_CASE("a relay that signs another server's answer as its own joins nobody to that server") {
    const SecretKey relay = SecretKey::generate();
    WatchedLink link(relay.public_key());
    link.edit_down = [&](Bytes& answer) {
        answer.resize(40);
        append_all(answer, relay.public_key().bytes);
        Bytes transcript = bytes(link.seen.substr(0, 40));
        append_all(transcript, answer);
        append_all(answer, sign_for("sheaf key exchange", transcript, relay));
    };
    link.connect();
    link.client->send_message(1, bytes("hello"));
    CHECK(link.heard() == Log{"1 closed: a control message was forged or damaged"});
}

TEST_CASE("both sides of a key exchange are told of another protocol version") {
    WatchedLink link(std::nullopt, 8);
    link.edit_up = [](Bytes& offer) { offer.resize(300); };
    const std::string reason = "the server speaks protocol version 7 and the client version 8";
    CHECK(link.heard().empty());
    CHECK(link.client_log == Log{"1 closed: " + reason});
    CHECK_THAT(link.reports.at(0), ContainsSubstring("was refused: " + reason));
    CHECK(link.server_counts.other_versions == 1);
}

TEST_CASE("an offer that is cut, too long or a weak key is refused") {
    WatchedLink link;
    const std::size_t size = GENERATE(1U, 8U, 39U, 40U, 41U);
    link.edit_up = [&](Bytes& offer) {
        offer.resize(std::min<std::size_t>(size, 8));
        offer.resize(size);
    };
    CHECK(link.heard().empty());
    CHECK_THAT(link.reports.at(0), ContainsSubstring("the client's key exchange cannot be read"));
    CHECK(link.server_counts.failed_key_exchanges == 1);
    CHECK(link.seen.size() == 40);
}

TEST_CASE("a server sends nothing to a client that offers no key, and drops it after five seconds") {
    WatchedLink link;
    link.connect();
    const auto silent = link.far.connect();
    silent->send_packet(1, bytes("not sealed"));
    for (const double now : {1.0, 5.9}) {
        link.now = NetTime(now);
        CHECK(link.heard().empty());
        link.server->send_message(2, bytes("state"));
        link.server->send_packet(2, bytes("state"));
    }
    CHECK(drain(*silent) == Log{"1 connected"});
    link.now = NetTime(6);
    CHECK(link.heard().empty());
    CHECK_THAT(drain(*silent).at(0), ContainsSubstring("closed"));
    CHECK_THAT(link.reports.at(0), ContainsSubstring("did not start the key exchange in time"));

    link.client->send_packet(1, bytes("still here"));
    CHECK(link.heard() == Log{"1 packet still here"});
}

TEST_CASE("a client gives up on a key exchange that is not answered") {
    WatchedLink link;
    link.edit_down = [](Bytes& answer) { answer.clear(); };
    link.settle();
    link.now = NetTime(4.9);
    link.settle();
    CHECK(link.client_log.empty());
    link.now = NetTime(5);
    link.settle();
    CHECK(link.client_log == Log{"1 timed out: the server left the key exchange unanswered"});
}

}  // namespace key_exchange_test
