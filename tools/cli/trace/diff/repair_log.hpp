#pragma once

#include "diff/pairing.hpp"

#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace sheaf::trace {

std::vector<Change> changes_in(const Bunch& bunch);

/// Takes changes in the order of sending, and finds the later delivery that repaired each lost one.
class RepairLog {
public:
    void lose(const Bunch& bunch, const Change& change, bool was_late);
    /// `carrier` is the bunch, or the fragment, whose arrival delivered the change.
    void deliver(const Bunch& carrier, const Change& change);
    std::vector<Loss> take() { return std::move(losses_); }

private:
    using Key = std::tuple<NetGuid, Change::Kind, std::string>;
    /// What the receiver has of one channel's actor, and what it lacks.
    struct Actor {
        std::map<Key, const Value*> held;
        std::multimap<Key, std::size_t> lacking;  ///< Indices into `losses_`.
    };

    void resolve_object_losses(Actor& actor, const Bunch& carrier, const Change& change);

    std::map<NetGuid, Actor> actors_;
    std::vector<Loss> losses_;
};

}  // namespace sheaf::trace
