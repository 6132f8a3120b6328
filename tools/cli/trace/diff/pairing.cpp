#include "diff/pairing.hpp"

#include "diff/repair_log.hpp"
#include "show/value_text.hpp"

#include <sheaf/observers/json.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace sheaf::trace {
namespace {

/// Empty if they agree. A receiver has no value for a number that was sent as a difference.
std::string difference_in_content(const Bunch& sent, const Bunch& read) {
    constexpr std::size_t brief = 60;
    const std::vector<Change> written = changes_in(sent);
    const std::vector<Change> decoded = changes_in(read);
    if (written.size() != decoded.size()) return {};
    for (std::size_t i = 0; i < written.size(); ++i) {
        if (written[i].kind != Change::Kind::property || decoded[i].kind != Change::Kind::property) continue;
        if (*decoded[i].value == Value{} || *decoded[i].value == *written[i].value) continue;
        return fmt::format("{} was sent as {}, but read as {}", detail::json_escaped(written[i].name),
                           value_text(*written[i].value, brief), value_text(*decoded[i].value, brief));
    }
    return {};
}

class Pairer {
public:
    Pairer(const Side& sender, const Side& receiver) : sender_(sender), receiver_(receiver) {}

    Pairing run() && {
        result_.packets_sent = sender_.packets_sent.size();
        for (const std::uint64_t packet : sender_.packets_sent)
            result_.packets_arrived += has_arrived(packet) ? 1U : 0U;
        auto reload = sender_.reloads.begin();
        for (const SeenBunch& sent : sender_.sent) {
            for (; reload != sender_.reloads.end() && *reload <= sent.bunch.packet; ++reload) restart(sent.bunch);
            take(sent);
        }
        for (const auto& [channel, split] : splits_) {
            if (split.content == nullptr) continue;
            for (const Change& change : changes_in(*split.content)) log_.lose(*split.content, change, false);
        }
        for (const auto& [channel, content] : held_) {
            for (const Change& change : changes_in(*content)) log_.lose(*content, change, false);
        }
        find_unsent();
        result_.losses = log_.take();
        for (Loss& loss : result_.losses) {
            const bool is_hidden = sender_.hidden.contains({loss.change.guid, loss.change.name}) ||
                                   sender_.hidden.contains({loss.change.guid, ""});
            if (loss.outcome == Loss::Outcome::missing && is_hidden) loss.outcome = Loss::Outcome::moot;
        }
        return std::move(result_);
    }

private:
    /// A channel sends one split bunch at a time.
    struct Split {
        const Bunch* content = nullptr;
        std::set<std::size_t> arrived;
        std::uint64_t id = 0;
    };

    bool has_arrived(std::uint64_t packet) const {
        return receiver_.received.contains(packet) || (!receiver_.is_whole && sender_.packets_acked.contains(packet));
    }

    const SeenBunch* find_counterpart(const SeenBunch& sent) {
        const auto packet = receiver_.received.find(sent.bunch.packet);
        if (packet == receiver_.received.end()) return nullptr;
        for (const SeenBunch& read : packet->second) {
            // Calls to the server have no channel to tell them apart.
            const bool fits = read.bunch.channel == sent.bunch.channel && (sent.bunch.channel || read.hex == sent.hex);
            if (fits && paired_.insert(&read).second) return &read;
        }
        return nullptr;
    }

    void compare(const SeenBunch& sent, const SeenBunch& read) {
        ++result_.bunches_paired;
        if (!sent.bunch.channel) return;
        std::string reason = difference_in_content(sent.bunch, read.bunch);
        const bool has_other_bits = !sent.hex.empty() && !read.hex.empty() && sent.hex != read.hex;
        if (reason.empty() && (has_other_bits || sent.bunch.bits != read.bunch.bits))
            reason = "it was read with other bits";
        if (!reason.empty()) result_.mismatches.push_back({&sent.bunch, std::move(reason)});
    }

    /// After a reload the channels and the ids of reliable bunches and joints start afresh.
    void restart(const Bunch& first) {
        splits_.clear();
        held_.clear();
        joint_channels_.clear();
        delivered_.clear();
        log_.restart(first);
    }

    void take(const SeenBunch& sent) {
        const Bunch& bunch = sent.bunch;
        const SeenBunch* read = find_counterpart(sent);
        if (read != nullptr) compare(sent, *read);
        // A refused call has no record on the server.
        const bool arrived = read != nullptr || (has_arrived(bunch.packet) && (!receiver_.is_whole || !bunch.channel));
        const bool is_late = read != nullptr ? read->bunch.superseded : !arrived && has_arrived(bunch.packet);
        if (bunch.channel) drop_abandoned(bunch);
        if (delivered_.contains(bunch.reliable_id)) {
            // The server repeats a tied bunch until it is acked, and may have made it part of a joint meanwhile.
            if (bunch.joint && bunch.channel && arrived) advance_joint(bunch);
            return;
        }
        if (bunch.part) return take_part(bunch, arrived, is_late);
        if (bunch.reliable_id != 0 && arrived && !is_late) return complete(bunch, bunch);
        if (bunch.channel && arrived && !is_late) log_.replace_parts(bunch, bunch.actor);
        for (const Change& change : changes_in(bunch)) {
            const bool is_taken_late = change.kind == Change::Kind::call && change.is_reliable;
            if (arrived && (!is_late || is_taken_late || is_repeat(bunch, change))) {
                log_.deliver(bunch, change);
            } else {
                log_.lose(bunch, change, is_late);
            }
        }
    }

    /// A channel sends nothing else while it has a split bunch or is in a joint, unless the server has abandoned that.
    void drop_abandoned(const Bunch& next) {
        const auto held = held_.find(*next.channel);
        if (held != held_.end() && held->second->reliable_id != next.reliable_id) held_.erase(held);
        const auto split = splits_.find(*next.channel);
        if (split != splits_.end() && (!next.part || split->second.id != next.reliable_id)) splits_.erase(split);
    }

    /// All of `content` has arrived, with `carrier` last. The receiver holds it if its joint lacks another bunch.
    void complete(const Bunch& carrier, const Bunch& content) {
        if (!carrier.joint || !carrier.channel) return apply(carrier, content);
        held_[*carrier.channel] = &content;
        advance_joint(carrier);
    }

    void apply(const Bunch& carrier, const Bunch& content) {
        log_.deliver_all(carrier, content);
        held_.erase(content.channel.value_or(0));
        if (content.reliable_id != 0) delivered_.insert(content.reliable_id);
    }

    void advance_joint(const Bunch& carrier) {
        std::set<std::uint32_t>& channels = joint_channels_[carrier.joint->id];
        channels.insert(*carrier.channel);
        if (channels.size() < carrier.joint->parts) return;
        for (const std::uint32_t channel : channels) {
            if (const auto held = held_.extract(channel)) apply(carrier, *held.mapped());
        }
        joint_channels_.erase(carrier.joint->id);
    }

    /// A close is superseded only by what follows its own delivery.
    static bool is_repeat(const Bunch& bunch, const Change& change) {
        return bunch.reliable && change.kind == Change::Kind::close;
    }

    void take_part(const Bunch& bunch, bool arrived, bool is_repeated) {
        const Change part{Change::Kind::part, bunch.actor,
                          fmt::format("{} of {}", bunch.part->index + 1, bunch.part->count)};
        Split& split = splits_[bunch.channel.value_or(0)];
        split.id = bunch.reliable_id;
        if (!bunch.blocks.empty()) split.content = &bunch;
        if (!arrived) return log_.lose(bunch, part, false);
        log_.deliver(bunch, part);
        // The receiver keeps a whole bunch whose joint was given up, so one part is enough to put it into the next.
        if (const auto held = held_.find(bunch.channel.value_or(0)); held != held_.end()) {
            split = {};
            return complete(bunch, *held->second);
        }
        if (!is_repeated) split.arrived.insert(bunch.part->index);
        if (split.content == nullptr || split.arrived.size() < bunch.part->count) return;
        complete(bunch, *split.content);
        split = {};
    }

    void find_unsent() {
        if (!sender_.is_whole || sender_.packets_sent.empty()) return;
        for (const auto& [packet, bunches] : receiver_.received) {
            // The sender's trace may have been cut short.
            if (packet > *sender_.packets_sent.rbegin()) break;
            for (const SeenBunch& read : bunches) {
                if (read.bunch.channel && !paired_.contains(&read))
                    result_.mismatches.push_back({&read.bunch, "it was read, but never sent"});
            }
        }
    }

    const Side& sender_;
    const Side& receiver_;
    Pairing result_;
    RepairLog log_;
    std::set<const SeenBunch*> paired_;
    std::map<std::uint32_t, Split> splits_;
    std::map<std::uint32_t, const Bunch*> held_;  ///< By channel: what has arrived whole, and waits for its joint.
    std::map<std::uint64_t, std::set<std::uint32_t>> joint_channels_;
    std::set<std::uint64_t> delivered_;  ///< The ids of the reliable bunches that the receiver has applied.
};

}  // namespace

Pairing pair_records(const Side& sender, const Side& receiver) {
    return Pairer(sender, receiver).run();
}

}  // namespace sheaf::trace
