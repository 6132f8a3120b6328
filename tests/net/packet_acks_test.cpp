#include "stream_pair.hpp"

#include <algorithm>
#include <random>

namespace packet_acks_test {

using namespace stream_pair;

TEST_CASE("packet headers have a fixed encoding") {
    PacketStream sender;
    PacketStream receiver;
    CHECK(send(sender, 0) == Bytes{0x02, 0x00, 0x04});  // Narrow, number 1, no acks.
    for (int number = 2; number <= 7; ++number) {
        const Bytes packet = send(sender, 0);
        if (number != 4 && number != 5) receive(receiver, packet, 1.5);
    }
    // Narrow, number 1; fresh acks, stamped 1,500 ms, from narrow 7: two packets, then one more range after a gap of
    // two, of two.
    CHECK(send(receiver, 2, false) == Bytes{0x02, 0x00, 0xe6, 0x2e, 0x70, 0x00, 0x30, 0x92, 0x00});
}

TEST_CASE("a header takes 57 bits when nothing is lost") {
    PacketStream left;
    PacketStream right;
    for (int tick = 0; tick < 100; ++tick) {
        receive(right, send(left, tick), tick);
        receive(left, send(right, tick), tick);
        REQUIRE(left.header_bits() == 57);
    }
}

TEST_CASE("only accepted packets are acked, in whatever order they came") {
    PacketStream sender;
    PacketStream receiver;
    const std::vector<Bytes> packets{send(sender, 0), send(sender, 0), send(sender, 0)};
    CHECK(receive(receiver, packets[1], 0, false) == 2);
    CHECK_FALSE(receiver.owes_ack());
    CHECK(receive(receiver, packets[2], 0) == 3);
    CHECK(receive(receiver, packets[0], 0.01) == 1);
    CHECK_FALSE(receive(receiver, packets[0], 0.02));
    CHECK(receiver.last_received() == NetTime{0.01});
    CHECK(receiver.owes_ack());

    receive(sender, send(receiver, 0.02, false), 0.05);
    CHECK_FALSE(receiver.owes_ack());
    CHECK_FALSE(sender.owes_ack());
    CHECK(poll_statuses(sender, 0.05) == Statuses{acked(1), acked(3)});
    CHECK(sender.in_flight() == 1);
    CHECK(poll_statuses(sender, 0.07) == Statuses{lost(2)});
    CHECK(poll_statuses(sender, 100).empty());
    CHECK(poll_statuses(receiver, 100).empty());
    CHECK(receiver.stats().packets_lost == 0);
}

TEST_CASE("an abandoned packet uses up neither its number nor an owed ack") {
    PacketStream sender;
    PacketStream receiver;
    receive(receiver, send(sender, 0), 0);
    BitWriter writer;
    CHECK(receiver.begin_packet(writer, {}) == 1);
    CHECK(receiver.owes_ack());
    CHECK(receive(sender, send(receiver, 0), 0) == 1);
    CHECK_THROWS_AS(receiver.end_packet(1, true), std::logic_error);
}

TEST_CASE("acks that overflow one header follow in the next") {
    PacketStream sender;
    PacketStream receiver;
    for (int index = 0; index < 3000; ++index) {
        const Bytes packet = send(sender, 0);
        if (index % 2 == 1) receive(receiver, packet, 0);
    }
    int headers = 0;
    for (; receiver.owes_ack() && headers < 20; ++headers) receive(sender, send(receiver, 0, false), 0);
    CHECK(headers > 1);
    CHECK_FALSE(receiver.owes_ack());
    const Statuses all = poll_statuses(sender, 10);
    CHECK(all.size() == 3000);
    CHECK(std::ranges::all_of(all, [](DeliveryStatus status) { return status.acked == (status.number % 2 == 0); }));
}

TEST_CASE("numbers survive an outage longer than their narrow form can count") {
    PacketStream sender;
    PacketStream receiver;
    receive(receiver, send(sender, 0), 0);
    const Bytes stale_ack = send(receiver, 0, false);
    for (int index = 0; index < 65535; ++index) send(sender, 0, false);
    const Bytes packet = send(sender, 1);

    receive(sender, stale_ack, 1);
    CHECK(poll_statuses(sender, 1) == Statuses{acked(1)});
    CHECK(receive(receiver, packet, 1) == 65537);
    receive(sender, send(receiver, 1, false), 1);
    CHECK(poll_statuses(sender, 1) == Statuses{acked(65537)});
    CHECK(sender.header_bits() == 18);
}

TEST_CASE("a very late packet is not taken for a new one") {
    PacketStream sender;
    PacketStream receiver;
    const Bytes late = send(sender, 0, false);
    for (int index = 0; index < 50000; ++index) {
        receive(receiver, send(sender, 0, false), 0);
        if (index % 500 == 0) receive(sender, send(receiver, 0, false), 0);
    }
    CHECK_FALSE(receive(receiver, late, 0));
    CHECK(sender.header_bits() == 18);
}

TEST_CASE("an ack of a packet never sent is malformed and acks nothing") {
    PacketStream other_sender;
    PacketStream receiver;
    receive(receiver, send(other_sender, 0), 0);
    receive(receiver, send(other_sender, 0), 0);
    const Bytes acks_two = send(receiver, 0, false);

    PacketStream sender;
    send(sender, 0);
    BitReader reader(acks_two);
    CHECK_FALSE(sender.read_header(reader, {}));
    CHECK(reader.failed());
    CHECK(poll_statuses(sender, 0).empty());
}

TEST_CASE("a header cut short is malformed") {
    PacketStream sender;
    PacketStream receiver;
    for (int index = 0; index < 20; ++index) receive(receiver, send(sender, 0), 0, index % 3 != 0);
    const std::size_t bits = receiver.header_bits();
    const Bytes packet = send(receiver, 0);
    for (std::size_t size = 0; size < bits; ++size) {
        BitReader reader(BitView{.data = packet.data(), .offset = 0, .size = size});
        REQUIRE_FALSE(sender.read_header(reader, {}));
        REQUIRE(reader.failed());
    }
    CHECK(poll_statuses(sender, 0).empty());
}

TEST_CASE("damaged headers never disturb the count of statuses") {
    std::mt19937 random(5);
    PacketStream sender;
    PacketStream receiver;
    for (int index = 0; index < 600; ++index) receive(receiver, send(sender, 0), 0, random() % 3 != 0);
    const Bytes sound = send(receiver, 0);
    for (int round = 0; round < 2000; ++round) {
        Bytes packet = sound;
        for (int flip = 0; flip < 3; ++flip) packet[random() % packet.size()] ^= static_cast<std::uint8_t>(random());
        BitReader reader(packet);
        sender.read_header(reader, {});
    }
    CHECK(poll_statuses(sender, 100).size() == 600);
}

TEST_CASE("a stall is timed from the first unanswered packet") {
    PacketStream sender;
    PacketStream receiver;
    CHECK(sender.oldest_unanswered() == NetTime::max());
    for (int tick = 10; tick < 100; ++tick) {
        poll_statuses(sender, tick / 10.0);
        if (sender.in_flight() == 0) send(sender, tick / 10.0);
        REQUIRE(sender.oldest_unanswered() == NetTime{1.0});
    }
    CHECK(sender.stats().packets_lost < 10);  // Without back-off there would be 17.

    SECTION("until an ack comes") {
        poll_statuses(sender, 12);
        receive(receiver, send(sender, 12), 12);
        receive(sender, send(receiver, 12, false), 12);
    }
    SECTION("until the sender gives up") {
        poll_statuses(sender, 12);
        poll_statuses(sender, 14);
    }
    CHECK(sender.oldest_unanswered() == NetTime::max());
}

TEST_CASE("a repeated ack is no measure of the round trip") {
    PacketStream sender;
    PacketStream receiver;
    receive(receiver, send(sender, 0), 0);
    send(receiver, 0, false);
    receive(sender, send(receiver, 3, false), 3);
    CHECK(poll_statuses(sender, 3) == Statuses{acked(1)});
    CHECK(sender.stats().round_trip == NetTime::zero());
}

}  // namespace packet_acks_test
