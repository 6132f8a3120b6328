#include <sheaf/net/detail/secure_transport.hpp>

#include "udp_rig.hpp"

#include <algorithm>

// Datagrams that no Sheaf peer sends, from the address of one that is connected. Each must cost only itself.
namespace udp_stray_datagrams_test {

using namespace udp_rig;

constexpr unsigned wants_ack = ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE;

std::string number(std::size_t value, int size) {
    std::string text;
    while (size-- > 0) text += static_cast<char>(value >> (8 * size));
    return text;
}

std::string command(unsigned kind, unsigned channel, std::size_t sequence) {
    return number(kind, 1) + number(channel, 1) + number(sequence, 2);
}

std::string message(std::size_t sequence, const std::string& text) {
    return command(ENET_PROTOCOL_COMMAND_SEND_RELIABLE | wants_ack, 0, sequence) + number(text.size(), 2) + text;
}

/// The first of a message's fragments.
std::string fragment(unsigned kind, std::size_t sequence, std::size_t length, std::size_t count, std::size_t total) {
    return command(kind, 0, sequence) + number(sequence, 2) + number(length, 2) + number(count, 4) + number(0, 4) +
           number(total, 4) + number(0, 4) + std::string(length, 'x');
}

/// A connection through a relay, and one direction of it. The challenge has used up the sequence number 1.
struct Direction {
    /// Sends packets and messages, large ones too, and checks that exactly those arrive.
    void check_all_arrives() {
        Log expected;
        for (int index = 0; index < 20; ++index) {
            const std::string text(index % 4 == 0 ? 3000 : 10, static_cast<char>('a' + index));
            from.transport->send_message(1, bytes(text));
            from.transport->send_packet(1, bytes(text.substr(0, 10)));
            expected.insert(expected.end(), {"1 message " + text, "1 packet " + text.substr(0, 10)});
        }
        to.log.clear();
        rig.run_until([&] { return to.log.size() >= expected.size(); });
        CHECK(std::ranges::is_permutation(to.log, expected));
    }

    void inject(const std::string& commands) {
        relay.inject(to_server, commands);
        rig.step();
    }

    bool to_server = GENERATE(true, false);
    Rig rig;
    Relay relay{rig};
    UdpEnd& client = rig.join(relay.port());
    UdpEnd& from = to_server ? client : rig.server;
    UdpEnd& to = to_server ? rig.server : client;
};

TEST_CASE_METHOD(Direction, "a stray ENet command disturbs nothing that follows it") {
    const std::string stray = GENERATE(
        command(ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED, 1, 0) + number(16384, 2) + number(1, 2) + "x",
        command(ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED, 1, 0) + number(3, 2) + number(1, 2) + "x",
        message(6, "ahead of its turn"), fragment(ENET_PROTOCOL_COMMAND_SEND_FRAGMENT | wants_ack, 2, 600, 2, 1000),
        fragment(ENET_PROTOCOL_COMMAND_SEND_FRAGMENT | wants_ack, 5, 600, 2, 1000),
        command(ENET_PROTOCOL_COMMAND_DISCONNECT, 0xff, 9) + number(1, 4),
        command(ENET_PROTOCOL_COMMAND_DISCONNECT | wants_ack, 0xff, 9) + number(0, 4));
    inject(stray);
    check_all_arrives();
}

TEST_CASE_METHOD(Direction,
                 "a game packet is taken only whole, within the limit, and from its peer's address and session") {
    const auto packet = [](const std::string& recipient, const std::string& text, std::size_t declared_length) {
        constexpr unsigned kind =
            unsigned{ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED} | ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED;
        return recipient + command(kind, 1, 0) + number(7, 2) + number(declared_length, 2) + text;
    };
    const std::string recipient = relay.recipient(to_server);
    const auto changed = [&](int first_bits, int second_bits) {
        return std::string{static_cast<char>(recipient[0] ^ first_bits), static_cast<char>(recipient[1] ^ second_bits)};
    };
    const Socket stranger;
    relay.inject_datagram(to_server, packet(recipient, "stranger", 8), &stranger);
    relay.inject_datagram(to_server, packet(changed(0x10, 0), "session", 7));
    relay.inject_datagram(to_server, packet(changed(0, 1), "unused slot", 11));
    relay.inject_datagram(to_server, packet(changed(0x0f, 0), "no slot", 7));
    relay.inject_datagram(to_server, packet(changed(0x40, 0), "compressed", 10));
    relay.inject_datagram(to_server, packet(recipient, "short", 6));
    relay.inject_datagram(to_server, packet(recipient, "long", 3));
    relay.inject_datagram(to_server, packet(recipient, "", 0).substr(0, 9));
    relay.inject_datagram(to_server,
                          packet(recipient, std::string(largest_packet_limit + 1, 'x'), largest_packet_limit + 1));
    relay.inject_datagram(to_server, packet(recipient, "good", 4));
    rig.run_until([&] { return !to.log.empty(); });
    CHECK(to.log == Log{"1 packet good"});
}

TEST_CASE_METHOD(Direction, "a stray throttle or bandwidth command does not narrow the window for messages") {
    inject(command(ENET_PROTOCOL_COMMAND_THROTTLE_CONFIGURE | wants_ack, 0xff, 9) + number(1, 4) + number(0, 4) +
           number(32, 4));
    inject(command(ENET_PROTOCOL_COMMAND_BANDWIDTH_LIMIT | wants_ack, 0xff, 10) + number(1, 4) + number(1, 4));
    // With its sender frozen after one flush, only what fits the window arrives.
    for (int index = 0; index < 20; ++index) to.transport->send_message(1, bytes(std::string(1000, 'x')));
    to.transport->flush({});
    rig.on_step();
    CHECK(drain(*from.transport).size() == 20);
}

TEST_CASE_METHOD(Direction, "genuine messages that overtake a lost one are kept") {
    std::size_t early = 0;
    to.transport->sheaf_set_message_check(
        [&](PeerId /*peer*/, std::span<const std::uint8_t> message, std::size_t waiting, bool is_early) {
            if (is_early && message.front() == waiting) ++early;
            return true;
        });
    const auto send = [&](std::uint8_t number) {
        from.transport->send_message(1, std::vector<std::uint8_t>(1000, number));
        from.transport->flush({});
        rig.on_step();
    };
    relay.set_open(false);
    send(0);
    relay.set_open(true);
    for (std::uint8_t number = 1; number < 10; ++number) send(number);
    CHECK(drain(*to.transport).empty());
    CHECK(early == 9);

    // All ten are handed over as soon as the first comes again.
    rig.run_until([&] { return !to.log.empty(); });
    CHECK(to.log.size() == 10);
}

TEST_CASE_METHOD(Direction, "a stray fragment does not take the place of a genuine one for good") {
    const std::string text(1400, 'x');
    from.transport->send_message(1, bytes(text));
    relay.pass_only(1);
    from.transport->flush({});
    rig.on_step();
    relay.set_open(true);
    rig.serve(to);
    inject(fragment(ENET_PROTOCOL_COMMAND_SEND_FRAGMENT | wants_ack, 2, 600, 2, 1000));
    rig.run_until([&] { return !to.log.empty(); });
    CHECK(to.log == Log{"1 message " + text});
}

TEST_CASE_METHOD(Direction, "a peer that acks no message is dropped before its queue grows large") {
    relay.set_open(false);
    for (int index = 0; index < 17'000; ++index) from.transport->send_message(1, bytes("x"));
    rig.step();
    rig.now += NetTime(1);
    rig.run_until([&] { return !from.log.empty(); });
    CHECK_THAT(from.log.front(), ContainsSubstring("timed out"));
}

TEST_CASE_METHOD(Direction, "commands that Sheaf never sends take no memory") {
    const auto make = GENERATE(
        as<std::function<std::string(std::size_t)>>(),
        [](std::size_t at) { return fragment(ENET_PROTOCOL_COMMAND_SEND_FRAGMENT, at, 1, 1 << 20, 1); },
        [](std::size_t at) { return fragment(ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT, at, 1, 1 << 20, 1); },
        [](std::size_t at) { return fragment(ENET_PROTOCOL_COMMAND_SEND_FRAGMENT, at + 1, 1000, 4, 4000); },
        [](std::size_t at) { return message(at + 1, std::string(1000, 'x')); },
        [](std::size_t at) {
            return command(ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE, 0, at) + number(1, 2) + number(1000, 2) +
                   std::string(1000, 'x');
        });
    const AllocationCount allocated;
    for (std::size_t at = 2; at < 52; ++at) inject(make(at));
    // That leaves room for ENet's own pings and acks.
    CHECK(allocated.bytes() < 16'000);
    check_all_arrives();
}

TEST_CASE_METHOD(Direction, "a datagram full of commands is read only as far as a genuine one goes") {
    std::string pings;
    for (std::size_t at = 0; at < 1000; ++at) pings += command(ENET_PROTOCOL_COMMAND_PING | wants_ack, 0xff, 1000 + at);
    const AllocationCount allocated;
    inject(pings);
    CHECK(allocated.bytes() < 16'000);
}

TEST_CASE("a client that has not passed the challenge can make a server keep no fragment") {
    Rig rig;
    Relay relay(rig);
    rig.add_client(relay.port());
    relay.set_open(false);  // The challenge's echo is lost.
    const AllocationCount allocated;
    for (std::size_t at = 1; at <= 200; ++at) {
        relay.inject(true, at == 1 ? fragment(ENET_PROTOCOL_COMMAND_SEND_FRAGMENT, at, 1024, 4, 4096)
                                   : fragment(ENET_PROTOCOL_COMMAND_SEND_FRAGMENT, at, 1, 1 << 20, 1));
        REQUIRE(drain(*rig.server.transport).empty());
    }
    CHECK(allocated.bytes() < 4096);
}

TEST_CASE("a forged message does not take the place of the genuine one") {
    const bool to_server = GENERATE(true, false);
    Rig rig;
    Relay relay(rig);
    SecurityCounters counters;
    const auto server =
        secure_server(std::move(rig.server.transport), sheaf::SecretKey::generate(), {.counters = &counters});
    const auto client = secure_client(connect_udp("127.0.0.1", relay.port()), nullptr, {.counters = &counters});
    Log log;
    const auto run_until = [&](std::size_t lines) {
        for (const NetTime deadline = steady_now() + NetTime{30}; log.size() < lines; server->wait(NetTime{0.001})) {
            if (steady_now() > deadline) FAIL("the events never came");
            for (Transport* side : {server.get(), client.get()}) {
                rig.on_step();
                std::ranges::copy(drain(*side), std::back_inserter(log));
            }
        }
    };
    run_until(2);
    // The challenge and the key exchange have used up two sequence numbers.
    relay.inject(to_server, message(3, std::string(40, '\0')));
    for (const char* text : {"one", "two"}) (to_server ? client : server)->send_message(1, bytes(text));
    run_until(4);
    CHECK(log == Log{"1 connected", "1 connected", "1 message one", "1 message two"});
    CHECK(counters.forged_packets == 1);
}

}  // namespace udp_stray_datagrams_test
