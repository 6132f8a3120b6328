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
    Ref<Connection> connection;
    std::string group;
    std::optional<Relevance> relevance;
    Ref<Actor> leader;
    Ref<Actor> last_owner;  ///< Of a dying actor.
};

}  // namespace sheaf::detail
