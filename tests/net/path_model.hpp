#pragma once

#include <sheaf/net/detail/bottleneck.hpp>
#include <sheaf/net/detail/packet_stream.hpp>
#include <sheaf/net/detail/send_budget.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <random>
#include <utility>
#include <vector>

// Two packet streams with their budgets, and a link between them, on virtual time in steps of a millisecond.
namespace path_model {

using namespace sheaf::detail;
using sheaf::LinkSpec;

inline constexpr double full_budget = 1 << 20;

struct Figures {
    double sent = 0;          ///< In bytes a second.
    double use = 0;           ///< The share of the link's rate.
    double overflow = 0;      ///< The share of packets that met a full queue.
    double median_queue = 0;  ///< In seconds, until a packet's last byte has passed the bottleneck.
};

/// A sender, and the direction of the link that leads away from it.
class PathEnd {
public:
    LinkSpec link;
    double tick_rate = 30;
    double demand = 0;           ///< The bytes a second that it would like to send.
    bool reads_at_once = false;  ///< Otherwise it reads only when it ticks.
    bool fills_packets = false;  ///< Even where that overdraws the budget, as the parts of a large value do.
    NetTime clock_offset{};
    double clock_speed = 1;

    [[nodiscard]] double limit() const { return stream_.congestion_limit(); }

private:
    friend class Path;

    /// What the cipher and ENet add.
    static constexpr std::size_t overhead = 28;

    struct Tally {
        double bytes = 0;
        double passed_bytes = 0;
        double overflows = 0;
        std::vector<double> waits;
    };

    [[nodiscard]] NetTime clock(NetTime now) const { return (now * clock_speed) + clock_offset; }

    void step(NetTime now, PathEnd& peer, std::mt19937_64& random) {
        const bool ticks = now >= next_tick_;
        for (auto& wire = peer.wire_; (ticks || reads_at_once) && !wire.empty() && wire.begin()->first <= now;
             wire.erase(wire.begin())) {
            BitReader reader(wire.begin()->second);
            if (const auto number = stream_.read_header(reader, clock(now)))
                stream_.accept(*number, reader.read_bool());
        }
        if (!ticks) return;
        next_tick_ += NetTime{1 / tick_rate};
        fates_.clear();
        stream_.poll(clock(now), fates_);
        budget_.refill(clock(now), stream_.congestion_limit());
        for (double wanted = demand / tick_rate; wanted >= 1 && budget_.available() > 0;) {
            const double room = fills_packets ? wanted : std::min(wanted, static_cast<double>(budget_.available()));
            wanted -= static_cast<double>(send(static_cast<std::size_t>(std::clamp(room, 20.0, 1354.0)), now, random));
        }
        if (stream_.owes_ack()) send(0, now, random);
    }

    std::size_t send(std::size_t size, NetTime now, std::mt19937_64& random) {
        const auto roll = [&] { return static_cast<double>(random() >> 11U) * 0x1p-53; };
        BitWriter writer;
        stream_.begin_packet(writer, clock(now));
        writer.write_bool(size > 0);
        const std::size_t bytes = std::max(size, writer.bytes().size());
        stream_.end_packet(bytes, size > 0);
        budget_.spend(bytes);
        tally_.bytes += static_cast<double>(bytes);
        if (roll() < link.loss) return bytes;
        if (bottleneck_.is_full(link, now)) {
            ++tally_.overflows;
            return bytes;
        }
        const NetTime passed = bottleneck_.enqueue(link, bytes + overhead, now);
        tally_.passed_bytes += static_cast<double>(bytes + overhead);
        tally_.waits.push_back((passed - now).count());
        wire_.emplace(passed + link.delay + (link.jitter * roll()),
                      std::vector(writer.bytes().begin(), writer.bytes().end()));
        return bytes;
    }

    Figures take_figures(double seconds) {
        Tally tally = std::exchange(tally_, {});
        if (tally.waits.empty()) return {.sent = tally.bytes / seconds};
        std::ranges::sort(tally.waits);
        return {.sent = tally.bytes / seconds,
                .use = link.rate > 0 ? tally.passed_bytes / seconds / link.rate : 0,
                .overflow = tally.overflows / (tally.overflows + static_cast<double>(tally.waits.size())),
                .median_queue = tally.waits[tally.waits.size() / 2]};
    }

    PacketStream stream_;
    SendBudget budget_{full_budget};
    Bottleneck bottleneck_;
    std::multimap<NetTime, std::vector<std::uint8_t>> wire_;
    std::vector<DeliveryStatus> fates_;
    NetTime next_tick_{};
    Tally tally_;
};

/// At first the server wants to send all that it can, and the client nothing. With an odd seed the client reads
/// only when it ticks.
class Path {
public:
    explicit Path(const LinkSpec& link, std::uint64_t seed = 1) : random_(seed) {
        server.link = link;
        server.demand = 2 * full_budget;
        client.link = {.loss = link.loss, .delay = link.delay, .jitter = link.jitter};
        client.clock_offset = NetTime{static_cast<double>(random_() % 100'000) / 1000};
        client.next_tick_ = NetTime{static_cast<double>(random_() % 33) / 1000};
        client.reads_at_once = seed % 2 == 0;
    }

    /// Gives the server's figures for this stretch, and keeps the client's in `uplink`.
    Figures run(double seconds) {
        for (int step = 0; step < static_cast<int>(seconds * 1000); ++step) {
            now_ += NetTime{0.001};
            server.step(now_, client, random_);
            client.step(now_, server, random_);
        }
        uplink = client.take_figures(seconds);
        return server.take_figures(seconds);
    }

    PathEnd server;
    PathEnd client;
    Figures uplink;

private:
    std::mt19937_64 random_;
    NetTime now_{};
};

}  // namespace path_model
