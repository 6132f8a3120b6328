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
        for (const SeenBunch& sent : sender_.sent) take(sent);
        for (const auto& [channel, split] : splits_) {
            if (split.content == nullptr) continue;
            for (const Change& change : changes_in(*split.content)) log_.lose(*split.content, change, false);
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

    void take(const SeenBunch& sent) {
        const Bunch& bunch = sent.bunch;
        const SeenBunch* read = find_counterpart(sent);
        if (read != nullptr) compare(sent, *read);
        // A refused call has no record on the server.
        const bool arrived = read != nullptr || (has_arrived(bunch.packet) && (!receiver_.is_whole || !bunch.channel));
        const bool is_late = read != nullptr ? read->bunch.superseded : !arrived && has_arrived(bunch.packet);
        if (bunch.part) return take_part(bunch, arrived, is_late);
        for (const Change& change : changes_in(bunch)) {
            const bool is_taken_late = change.kind == Change::Kind::call && change.is_reliable;
            if (arrived && (!is_late || is_taken_late || is_repeat(bunch, change))) {
                log_.deliver(bunch, change);
            } else {
                log_.lose(bunch, change, is_late);
            }
        }
    }

    /// A close is superseded only by what follows its own delivery.
    static bool is_repeat(const Bunch& bunch, const Change& change) {
        return bunch.reliable && change.kind == Change::Kind::close;
    }

    void take_part(const Bunch& bunch, bool arrived, bool is_repeated) {
        const Change part{Change::Kind::part, bunch.actor,
                          fmt::format("{} of {}", bunch.part->index + 1, bunch.part->count)};
        Split& split = splits_[bunch.channel.value_or(0)];
        if (!bunch.blocks.empty()) split.content = &bunch;
        if (!arrived) return log_.lose(bunch, part, false);
        log_.deliver(bunch, part);
        if (!is_repeated) split.arrived.insert(bunch.part->index);
        if (split.content == nullptr || split.arrived.size() < bunch.part->count) return;
        for (const Change& change : changes_in(*split.content)) log_.deliver(bunch, change);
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
};

}  // namespace

Pairing pair_records(const Side& sender, const Side& receiver) {
    return Pairer(sender, receiver).run();
}

}  // namespace sheaf::trace
