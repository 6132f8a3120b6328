#pragma once

#include <sheaf/core/world/actor.hpp>
#include <sheaf/core/world/connection.hpp>

#include <optional>
#include <string>
#include <vector>

namespace sheaf::detail {

/// How an actor is tied to others. Most actors never need one.
struct ActorLinks {
    std::vector<Actor*> owned;
    /// The actor that lists this one, which on a client may differ from the replicated owner.
    Actor* listed_by = nullptr;
    std::size_t index_in_list = 0;
    /// What it was given itself.
    Ref<Connection> connection;
    std::string group;
    /// Those, else its owner's effective ones. They are stored so that no look-up walks the owner chain.
    Ref<Connection> effective_connection;
    std::string effective_group;
    std::optional<Relevance> relevance;
    Ref<Actor> leader;
    bool was_ever_leader = false;
    Ref<Actor> last_owner;  ///< Of a dying actor.
};

}  // namespace sheaf::detail
