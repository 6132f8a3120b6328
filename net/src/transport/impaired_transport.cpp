#include "transport/link_limits.hpp"

#include <sheaf/net/detail/bottleneck.hpp>
#include <sheaf/net/detail/impaired_transport.hpp>
#include <sheaf/net/detail/transport.hpp>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <stdexcept>
#include <utility>
#include <vector>

namespace sheaf::detail {
namespace {

LinkSpec checked_link_spec(const LinkSpec& spec) {
    if (!is_link_chance(spec.loss) || !is_link_chance(spec.duplicate)) {
        throw std::invalid_argument("LinkSpec: loss and duplicate must be from 0 to 1");
    }
    if (!is_link_delay(spec.delay) || !is_link_delay(spec.jitter) || !is_link_delay(spec.queue)) {
        throw std::invalid_argument("LinkSpec: delay, jitter and queue must be from 0 to 10 s");
    }
    if (!is_link_rate(spec.rate)) {
        throw std::invalid_argument("LinkSpec: rate must be from 100 to 1e12 bytes a second, or 0 for no limit");
    }
    return spec;
}

class ConditionSimulator final : public ImpairedTransport {
public:
    ConditionSimulator(std::unique_ptr<Transport> inner, const LinkSpec& spec, std::uint64_t seed)
        : ImpairedTransport(std::move(inner)), spec_(checked_link_spec(spec)), random_(seed) {}

    void set_spec(const LinkSpec& spec) override { spec_ = checked_link_spec(spec); }

    std::optional<TransportEvent> poll(NetTime now) override {
        if (release(now)) inner_->flush(now);
        std::optional<TransportEvent> event = inner_->poll(now);
        while (event && closing_.contains(event->peer)) event = inner_->poll(now);
        return event;
    }

    void send_message(PeerId peer, std::span<const std::uint8_t> bytes) override {
        check_send_size("message", bytes.size(), max_message_bytes());
        if (!closing_.contains(peer)) stage(Kind::message, peer, bytes);
    }

    void send_packet(PeerId peer, std::span<const std::uint8_t> bytes) override {
        check_send_size("packet", bytes.size(), max_packet_bytes(peer));
        if (closing_.contains(peer) || roll() < spec_.loss) return;
        stage(Kind::packet, peer, bytes);
        if (roll() < spec_.duplicate) stage(Kind::packet, peer, bytes);
    }

    void disconnect(PeerId peer) override {
        if (closing_.insert(peer).second) stage(Kind::disconnected, peer, {});
    }

    void sheaf_set_message_check(const MessageCheck& check) override { inner_->sheaf_set_message_check(check); }

    void flush(NetTime now) override {
        release(now);
        std::erase_if(bottlenecks_, [now](const auto& entry) { return entry.second.is_idle(now); });
        std::erase_if(last_control_due_, [now](const auto& entry) { return entry.second <= now; });
        inner_->flush(now);
    }

    void wait(NetTime at_most) override {
        if (!staged_.empty()) return;
        inner_->wait(delayed_.empty() ? at_most : std::min(at_most, delayed_.begin()->first - now_));
    }

    [[nodiscard]] bool idle() const override { return closing_.empty() && inner_->idle(); }
    [[nodiscard]] std::string address(PeerId peer) const override {
        return closing_.contains(peer) ? std::string() : inner_->address(peer);
    }

private:
    using Kind = TransportEvent::Kind;

    struct Outgoing {
        Kind kind;
        PeerId peer;
        NetTime delay;
        std::vector<std::uint8_t> bytes;
    };

    /// Uniform in [0, 1). The standard fixes the engine's output, but not that of its distributions.
    double roll() { return static_cast<double>(random_() >> 11) * 0x1p-53; }

    void stage(Kind kind, PeerId peer, std::span<const std::uint8_t> bytes) {
        const NetTime delay = spec_.delay + (spec_.jitter * roll());
        staged_.push_back({.kind = kind, .peer = peer, .delay = delay, .bytes = {bytes.begin(), bytes.end()}});
    }

    /// Schedules what was staged and forwards what is due. Returns whether it forwarded anything.
    bool release(NetTime now) {
        now_ = now;
        for (Outgoing& outgoing : staged_) {
            NetTime due = now + outgoing.delay;
            if (spec_.rate > 0) {
                Bottleneck& bottleneck = bottlenecks_[outgoing.peer];
                if (outgoing.kind == Kind::packet && bottleneck.is_full(spec_, now)) continue;
                due = bottleneck.enqueue(spec_, outgoing.bytes.size(), now) + outgoing.delay;
            }
            if (outgoing.kind != Kind::packet) {
                NetTime& last = last_control_due_.try_emplace(outgoing.peer, due).first->second;
                due = last = std::max(due, last);
            }
            delayed_.emplace(due, std::move(outgoing));
        }
        staged_.clear();

        bool released = false;
        for (; !delayed_.empty() && delayed_.begin()->first <= now; released = true) {
            pass_on(delayed_.extract(delayed_.begin()).mapped());
        }
        return released;
    }

    void pass_on(const Outgoing& outgoing) {
        if (outgoing.kind == Kind::packet) {
            inner_->send_packet(outgoing.peer, outgoing.bytes);
        } else if (outgoing.kind == Kind::message) {
            inner_->send_message(outgoing.peer, outgoing.bytes);
        } else {
            inner_->disconnect(outgoing.peer);
            closing_.erase(outgoing.peer);
        }
    }

    LinkSpec spec_;
    std::mt19937_64 random_;
    std::vector<Outgoing> staged_;              // Sent, but the time is not known yet.
    std::multimap<NetTime, Outgoing> delayed_;  // By due time; equal times keep their order.
    std::set<PeerId> closing_;
    std::map<PeerId, Bottleneck> bottlenecks_;
    std::map<PeerId, NetTime> last_control_due_;
    NetTime now_{};
};

}  // namespace

std::unique_ptr<ImpairedTransport> impair(std::unique_ptr<Transport> inner, const LinkSpec& spec, std::uint64_t seed) {
    return std::make_unique<ConditionSimulator>(std::move(inner), spec, seed);
}

}  // namespace sheaf::detail
