#pragma once

#include "why/timeline.hpp"
#include "why/verdict.hpp"

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

namespace sheaf::trace {

/// What became of one call, or of one predicted spawn.
struct Story {
    /// `predicate` is as in `ran on the server at tick 9`.
    void conclude(std::optional<bool> has, std::string cause, std::string predicate) {
        outcome = Verdict{has, std::move(cause), std::move(predicate)};
    }

    std::uint64_t tick = 0;  ///< When it began, or when the traces first show it.
    std::string title;       ///< As in `pray(3)`.
    Timeline timeline{};     ///< Its sentences start in lower case, since they follow the story's number.
    std::optional<Verdict> outcome{};
};

/// The stories that answer one question. There may be thousands, so it tells a few and counts the rest.
class StoryBook {
public:
    /// `noun` is in lower case, and takes a plain `s`.
    explicit StoryBook(std::string noun) : noun_(std::move(noun)) {}

    /// The reference stays valid.
    Story& add(std::uint64_t tick, std::string title) { return stories_.emplace_back(Story{tick, std::move(title)}); }
    [[nodiscard]] bool empty() const { return stories_.empty(); }

    /// Adds the last few stories to the timeline, and the last with each other outcome. The verdict is on the last of
    /// all. There must be one, and each must have its outcome.
    [[nodiscard]] Verdict tell(Timeline& timeline) const;

private:
    std::string noun_;
    std::deque<Story> stories_;
};

}  // namespace sheaf::trace
