#pragma once

#include "diff/pairing.hpp"

#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace sheaf::trace {

std::vector<News> news_in(const Bunch& bunch);

/// Takes news in the order of sending, and finds what made up for each piece that was lost.
class RepairLog {
public:
    void lose(const Bunch& bunch, const News& news, bool was_late);
    /// `carrier` is the bunch, or the part of it, whose arrival delivered the news.
    void deliver(const Bunch& carrier, const News& news);
    std::vector<Loss> take() { return std::move(losses_); }

private:
    using Key = std::tuple<NetGuid, News::Kind, std::string>;
    /// What the receiver has of one channel's actor, and what it lacks.
    struct Actor {
        std::map<Key, const Value*> held;
        std::multimap<Key, std::size_t> lacking;  ///< Indices into `losses_`.
    };

    void settle_object(Actor& actor, const Bunch& carrier, const News& news);

    std::map<NetGuid, Actor> actors_;
    std::vector<Loss> losses_;
};

}  // namespace sheaf::trace
