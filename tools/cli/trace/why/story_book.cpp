#include "why/story_book.hpp"

#include "wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cassert>
#include <cctype>
#include <map>
#include <vector>

namespace sheaf::trace {
namespace {

struct CauseCount {
    std::uint64_t count = 0;
    std::size_t last = 0;  ///< The place of the last story with that cause.
};

/// As in `9 ran, 2 lost`.
std::string tally_of(const std::map<std::string, CauseCount>& causes) {
    std::multimap<std::uint64_t, std::string, std::greater<>> by_count;
    for (const auto& [cause, each] : causes) by_count.emplace(each.count, cause);
    std::vector<std::string> parts;
    parts.reserve(by_count.size());
    for (auto& [count, cause] : by_count) {
        std::ranges::replace(cause, '_', ' ');
        parts.push_back(with_commas(count) + " " + cause);
    }
    return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace

Verdict StoryBook::tell(Timeline& timeline) const {
    constexpr std::size_t always_told = 3;
    assert(!stories_.empty());
    std::vector<const Story*> sorted;
    sorted.reserve(stories_.size());
    for (const Story& story : stories_) sorted.push_back(&story);
    std::ranges::stable_sort(sorted, {}, &Story::tick);

    std::map<std::string, CauseCount> causes;
    for (std::size_t place = 0; place < sorted.size(); ++place) {
        CauseCount& cause = causes[sorted[place]->outcome.value().cause];
        cause = {cause.count + 1, place};
    }

    std::string label = noun_;
    label.front() = static_cast<char>(std::toupper(label.front()));
    Timeline told;
    std::uint64_t left_out = 0;
    for (std::size_t place = 0; place < sorted.size(); ++place) {
        const Story& story = *sorted[place];
        if (place + always_told < sorted.size() && causes[story.outcome.value().cause].last != place) {
            ++left_out;
            continue;
        }
        for (const Moment& moment : story.timeline.moments())
            told.add(moment.tick, fmt::format("{} {}: {}", label, place + 1, moment.text));
    }
    timeline.merge(told);

    const Story& last = *sorted.back();
    Verdict verdict = last.outcome.value();
    if (sorted.size() == 1) {
        verdict.text = fmt::format("The {} {} of tick {} {}.", noun_, last.title, last.tick, verdict.text);
    } else {
        verdict.text = fmt::format("The last {}, {} of tick {}, {}. Of {}: {}.", noun_, last.title, last.tick,
                                   verdict.text, amount(sorted.size(), noun_), tally_of(causes));
    }
    if (left_out > 0) {
        verdict.notes.push_back(fmt::format("{} {} left out above; ask with --at for an earlier one.",
                                            amount(left_out, noun_), left_out == 1 ? "is" : "are"));
    }
    return verdict;
}

}  // namespace sheaf::trace
