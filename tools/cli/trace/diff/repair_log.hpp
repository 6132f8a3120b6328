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
    void deliver(const Bunch& carrier, const Change& change) { deliver(carrier, carrier.actor, change); }
    /// All the changes of a split or held bunch. The carrier that completes a joint may be another actor's.
    void deliver_all(const Bunch& carrier, const Bunch& content);
    /// A bunch of the actor has arrived whole, so the parts that it lacks of earlier ones no longer matter.
    void replace_parts(const Bunch& carrier, NetGuid actor);
    /// A reload has closed every channel, so what is still lacking no longer matters. `first` is the next bunch.
    void restart(const Bunch& first);
    std::vector<Loss> take() { return std::move(losses_); }

private:
    using Key = std::tuple<NetGuid, Change::Kind, std::string>;
    /// What the receiver has of one channel's actor, and what it lacks.
    struct Actor {
        std::map<Key, const Value*> held;
        std::multimap<Key, std::size_t> lacking;  ///< Indices into `losses_`.
        std::map<NetGuid, NetGuid> outers;        ///< Of its subobjects.

        [[nodiscard]] bool is_inside(NetGuid inner, NetGuid outer) const;
    };

    void deliver(const Bunch& carrier, NetGuid actor_guid, const Change& change);
    void resolve_object_losses(Actor& actor, const Bunch& carrier, const Change& change);

    std::map<NetGuid, Actor> actors_;
    std::vector<Loss> losses_;
};

}  // namespace sheaf::trace
