#include "secure/cipher.hpp"
#include "watched_link.hpp"

#include <algorithm>
#include <random>
#include <set>

namespace encryption_test {

using namespace watched_link;

TEST_CASE("messages and packets arrive both ways, and the wire shows none of them") {
    WatchedLink link;
    link.connect();
    for (Transport* side : {link.client.get(), link.server.get()}) {
        side->send_message(1, bytes("a private word"));
        side->send_packet(1, bytes("a private move"));
        side->send_packet(1, {});
    }
    const Log expected{"1 message a private word", "1 packet a private move", "1 packet "};
    CHECK(link.heard() == expected);
    CHECK(link.client_log == expected);
    CHECK_THAT(link.seen, !ContainsSubstring("private"));
}

TEST_CASE("encryption adds 18 bytes to a packet, and the limits allow for it") {
    WatchedLink link;
    link.connect();
    const std::string packet(link.client->max_packet_bytes(1), 'p');
    const std::string message(link.client->max_message_bytes(), 'm');
    link.lane().hold();
    link.client->send_message(1, bytes(message));
    link.client->send_packet(1, bytes(packet));
    link.client->send_packet(1, bytes(packet));
    CHECK(link.lane().held().at(0).size() == packet.size() + 18);
    CHECK(link.lane().held().at(0).size() == largest_packet_limit);
    CHECK(!std::ranges::equal(std::span(link.lane().held().at(0)).last(100),
                              std::span(link.lane().held().at(1)).last(100)));
    link.lane().deliver(0);
    CHECK(link.heard() == Log{"1 message " + message, "1 packet " + packet});
    CHECK_THROWS_AS(link.client->send_packet(1, bytes(packet + "!")), std::length_error);
    CHECK_THROWS_AS(link.client->send_message(1, bytes(message + "!")), std::length_error);
}

TEST_CASE("a changed, cut or reflected packet is dropped and counted, and the genuine one still passes") {
    WatchedLink link;
    link.connect();
    link.lane().hold();
    link.client->send_packet(1, bytes("move"));
    const Bytes genuine = link.lane().held().at(0);
    for (std::size_t bit = 0; bit < 8 * genuine.size(); ++bit) {
        Bytes changed = genuine;
        changed[bit / 8] ^= static_cast<std::uint8_t>(1U << (bit % 8));
        link.facing_server->send_packet(1, changed);
    }
    for (std::size_t size = 0; size < genuine.size(); ++size)
        link.facing_server->send_packet(1, {genuine.data(), size});
    link.facing_client->send_packet(1, genuine);
    CHECK(link.heard().empty());
    CHECK(link.client_log.empty());
    CHECK(link.server_counts.forged_packets == 9 * genuine.size());
    CHECK(link.client_counts.forged_packets == 1);
    CHECK(link.reports.size() == 1);

    link.lane().release_all();
    CHECK(link.heard() == Log{"1 packet move"});
}

TEST_CASE("a replayed packet is dropped and counted, on its own connection and on a later one") {
    WatchedLink link;
    link.connect();
    link.lane().hold();
    link.client->send_packet(1, bytes("fire"));
    for (int copy = 0; copy < 3; ++copy) link.lane().deliver_copy(0);
    CHECK(link.heard() == Log{"1 packet fire"});
    CHECK(link.server_counts.replayed_packets == 2);

    // The same offer, to the same server.
    const auto again = link.far.connect();
    again->send_message(1, bytes(link.seen.substr(0, 40)));
    again->send_packet(1, link.lane().held().at(0));
    CHECK(link.heard() == Log{"2 connected"});
    CHECK(link.server_counts.forged_packets == 1);
}

TEST_CASE("a packet passes after being overtaken by more than the packet stream tolerates") {
    WatchedLink link;
    link.connect();
    link.lane().hold();
    for (const char* text : {"too late", "late"}) link.client->send_packet(1, bytes(text));
    link.lane().hold(false);
    static_assert(ReplayWindow::reach > 4096);
    link.lane().drop_next(ReplayWindow::reach - 1);
    for (std::uint64_t count = 0; count < ReplayWindow::reach; ++count) link.client->send_packet(1, bytes("new"));
    link.lane().release_all();
    CHECK(link.heard() == Log{"1 packet new", "1 packet late"});
    CHECK(link.server_counts.replayed_packets == 1);
}

TEST_CASE("packets pass again after a black-out longer than their counter") {
    WatchedLink link;
    link.connect();
    for (const std::size_t lost : {32767U, 65536U, 140000U}) {
        link.lane().drop_next(lost);
        for (std::size_t count = 0; count <= lost; ++count) link.client->send_packet(1, bytes("back"));
        CHECK(link.heard() == Log{"1 packet back"});
    }
    CHECK(link.server_counts.forged_packets == 0);
}

TEST_CASE("the replay window agrees with a set of all that it accepted") {
    std::mt19937_64 random(5);
    ReplayWindow window;
    std::set<std::uint64_t> accepted{20000};
    window.accept(20000);
    int disagreements = 0;
    for (int step = 0; step < 50000; ++step) {
        const std::uint64_t newest = *accepted.rbegin();
        const std::uint64_t leap = random() % (step % 500 == 0 ? 20000 : 70);
        const std::uint64_t counter = step % 10 == 0 ? newest + leap : newest - random() % 8300;
        const bool is_new = !accepted.contains(counter) && counter + ReplayWindow::reach >= newest;
        if (window.is_new(counter) != is_new) ++disagreements;
        if (!is_new) continue;
        window.accept(counter);
        accepted.insert(counter);
    }
    CHECK(disagreements == 0);
}

TEST_CASE("a message that is changed, left out or repeated ends the connection with the reason") {
    WatchedLink link;
    link.connect();
    Log expected{"1 closed: a control message was forged or damaged"};
    int count = 0;
    SECTION("changed") {
        link.edit_up = [](Bytes& message) { message.back() ^= 1U; };
    }
    SECTION("passed off as a milestone") {
        link.edit_up = [](Bytes& message) { message.front() = 1; };
    }
    SECTION("left out") {
        link.edit_up = [&](Bytes& message) { message.resize(count++ == 0 ? 0 : message.size()); };
    }
    SECTION("repeated") {
        link.edit_up = [&](Bytes& message) { link.facing_server->send_message(1, message); };
        expected.insert(expected.begin(), "1 message one");
    }
    for (const char* text : {"one", "two"}) link.client->send_message(1, bytes(text));
    CHECK(link.heard() == expected);
    CHECK(link.server_counts.forged_packets == 1);
}

}  // namespace encryption_test
