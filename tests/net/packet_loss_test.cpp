#include "stream_pair.hpp"

#include <sheaf/net/link_spec.hpp>

#include <map>
#include <random>
#include <set>

namespace packet_loss_test {

using namespace stream_pair;
using sheaf::LinkSpec;

struct Scenario {
    LinkSpec forward;
    LinkSpec back;
    int burst = 1;
    int sender_hz = 30;
    int receiver_hz = 30;
    int seconds = 20;
    int warm_up_seconds = 0;
    PacketNumber first = 1;
};

struct Outcome {
    double false_loss = 0;  ///< After the warm-up, the share of arrived packets that were called lost.
    PacketStats sender;     ///< As of the last packet sent.
    PacketStats receiver;
};

class Wire {
public:
    Wire(const LinkSpec& spec, unsigned seed) : spec_(spec), random_(seed) {}

    void put(const Bytes& packet, double now) {
        if (roll() < spec_.loss) return;
        for (int copies = roll() < spec_.duplicate ? 2 : 1; copies > 0; --copies) {
            queue_.emplace(now + spec_.delay.count() + (spec_.jitter.count() * roll()), packet);
        }
    }

    std::vector<Bytes> take(double now) {
        std::vector<Bytes> due;
        while (!queue_.empty() && queue_.begin()->first <= now) due.push_back(queue_.extract(queue_.begin()).mapped());
        return due;
    }

private:
    double roll() { return static_cast<double>(random_()) / 0x1p32; }

    LinkSpec spec_;
    std::mt19937 random_;
    std::multimap<double, Bytes> queue_;
};

/// Plays a scenario, and checks what must hold in all: each packet arrives at most once under its own number, has
/// exactly one status, and is acked only if it arrived.
Outcome play(const Scenario& scenario) {
    constexpr int steps_per_second = 120;
    PacketStream sender(scenario.first);
    PacketStream receiver(scenario.first);
    Wire forward(scenario.forward, 1);
    Wire back(scenario.back, 2);
    std::set<PacketNumber> arrived;
    std::map<PacketNumber, bool> was_acked;
    Outcome outcome;

    for (int step = 0; step < (scenario.seconds + 10) * steps_per_second; ++step) {
        const double now = static_cast<double>(step) / steps_per_second;
        if (step % (steps_per_second / scenario.sender_hz) == 0) {
            for (const Bytes& packet : back.take(now)) receive(sender, packet, now);
            for (const DeliveryStatus status : poll_statuses(sender, now)) {
                if (!was_acked.emplace(status.number, status.acked).second) FAIL("two statuses for " << status.number);
                if (status.acked && !arrived.contains(status.number)) FAIL("a false ack of " << status.number);
            }
            if (now < scenario.seconds) {
                for (int index = 0; index < scenario.burst; ++index) forward.put(send(sender, now), now);
                outcome.sender = sender.stats();
                outcome.receiver = receiver.stats();
            }
        }
        if (step % (steps_per_second / scenario.receiver_hz) == 0) {
            for (const Bytes& packet : forward.take(now)) {
                const std::optional<PacketNumber> number = receive(receiver, packet, now);
                if (number && !arrived.insert(*number).second) FAIL("two deliveries of " << *number);
            }
            poll_statuses(receiver, now);
            if (receiver.owes_ack()) back.put(send(receiver, now, false), now);
        }
    }
    REQUIRE(was_acked.size() == outcome.sender.packets_sent);
    REQUIRE(sender.in_flight() == 0);

    const int warm_up_packets = scenario.warm_up_seconds * scenario.sender_hz * scenario.burst;
    arrived.erase(arrived.begin(), arrived.lower_bound(scenario.first + warm_up_packets));
    REQUIRE_FALSE(arrived.empty());
    for (const PacketNumber number : arrived) outcome.false_loss += was_acked.at(number) ? 0 : 1;
    outcome.false_loss /= static_cast<double>(arrived.size());
    return outcome;
}

TEST_CASE("a clean link loses nothing at any pair of tick rates") {
    const int sender_hz = GENERATE(10, 30, 120);
    const int receiver_hz = GENERATE(10, 30, 120);
    const LinkSpec link{.delay = NetTime{0.02}};
    const Outcome outcome = play({.forward = link, .back = link, .sender_hz = sender_hz, .receiver_hz = receiver_hz});
    CHECK(outcome.false_loss == 0);
    CHECK(outcome.sender.loss == 0);
    CHECK_THAT(outcome.sender.send_bytes_per_second, WithinAbs(3.0 * sender_hz, 0.3 * sender_hz));
    CHECK_THAT(outcome.receiver.receive_bytes_per_second, WithinAbs(3.0 * sender_hz, 0.3 * sender_hz));
}

TEST_CASE("statuses stay true under loss, duplication and reordering, and across a wrap") {
    const PacketNumber first = GENERATE(PacketNumber{1}, PacketNumber{65000}, (PacketNumber{1} << 32) - 700);
    const LinkSpec link{.loss = 0.2, .duplicate = 0.1, .delay = NetTime{0.03}, .jitter = NetTime{0.06}};
    const Outcome outcome = play({.forward = link, .back = link, .burst = 3, .first = first});
    CHECK(outcome.false_loss < 0.02);
    CHECK_THAT(outcome.sender.loss, WithinAbs(0.2, 0.12));
    CHECK_THAT(outcome.sender.round_trip.count(), WithinAbs(0.14, 0.05));
}

TEST_CASE("a round trip of a second is learnt from acks that come too late") {
    const LinkSpec link{.delay = NetTime{0.495}};
    const Outcome outcome = play({.forward = link, .back = link, .burst = GENERATE(1, 20), .warm_up_seconds = 1});
    CHECK(outcome.sender.packets_lost > 0);
    CHECK(outcome.false_loss == 0);
    CHECK_THAT(outcome.sender.round_trip.count(), WithinAbs(1.0, 0.05));
}

TEST_CASE("bursts of hundreds are acked though half the acks are lost") {
    const double loss = GENERATE(0.0, 0.2);
    const Outcome outcome = play({.forward = {.loss = loss}, .back = {.loss = 0.5}, .burst = 300, .seconds = 8});
    CHECK(outcome.false_loss < (loss == 0 ? 0.05 : 0.15));
}

}  // namespace packet_loss_test
