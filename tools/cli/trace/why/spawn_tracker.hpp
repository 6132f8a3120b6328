#pragma once

#include "why/match_index.hpp"
#include "why/story_book.hpp"

#include <cstdint>
#include <map>
#include <string>

namespace sheaf::trace {

/// Follows the actors of one class that a client spawns ahead of the server, through that client's trace.
class SpawnTracker {
public:
    SpawnTracker(std::string class_name, std::string client, const MatchIndex& index)
        : class_name_(std::move(class_name)), client_(std::move(client)), index_(index) {}

    void read(const Content& content);
    [[nodiscard]] Verdict finish(Timeline& timeline) const;

private:
    std::string class_name_;
    std::string client_;
    const MatchIndex& index_;
    StoryBook spawns_{"spawn"};
    std::map<std::uint64_t, Story*> waiting_;  ///< By the stand-in's number.
};

}  // namespace sheaf::trace
