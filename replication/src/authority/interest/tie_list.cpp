#include "authority/interest/tie_list.hpp"

#include <algorithm>
#include <cassert>
#include <set>
#include <utility>

namespace sheaf::detail {

void TieList::add_for(std::vector<const ActorRecord*> actors, ClientConnection* only_for) {
    std::ranges::sort(actors, {}, &ActorRecord::guid);
    actors.erase(std::ranges::unique(actors).begin(), actors.end());
    if (actors.size() > 1 && !connections_.all().empty()) ties_.push_back({std::move(actors), only_for});
}

void TieList::begin_request(const ActorRecord& target) {
    assert(!request_);
    request_ = {{&target}, records_.watch_writes()};
}

void TieList::end_request(ClientConnection& caller) {
    Request request = std::exchange(request_, std::nullopt).value();
    for (const ObjectRecord* written : records_.written_since(request.first_write))
        request.actors.push_back(written->actor);
    add_for(std::move(request.actors), &caller);
}

void TieList::remove_connection(const ClientConnection& client) {
    std::erase_if(ties_, [&](const Tie& tie) { return tie.only_for == &client; });
}

void TieList::distribute() {
    if (ties_.empty()) return;
    // A client may still hold an object in a visible actor while that moves on through actors that it does not see.
    // So a tie also concerns those for whom one of its actors is tied already.
    std::set<ConnectionIndex> with_ties;
    for (const ClientConnection* client : connections_.all()) {
        if (!client->ties.empty()) with_ties.insert(client->index);
    }
    for (const Tie& tie : std::exchange(ties_, {})) {
        std::set<ConnectionIndex> concerned;
        if (tie.only_for != nullptr) concerned.insert(tie.only_for->index);
        for (const ActorRecord* actor :
             tie.only_for == nullptr ? std::span(tie.actors) : std::span<const ActorRecord* const>()) {
            for (const ChannelState each : connections_.channels_of(*actor).states()) concerned.insert(each.connection);
            for (const ConnectionIndex index : with_ties) {
                if (connections_[index].ties.find(*actor) != nullptr) concerned.insert(index);
            }
        }
        for (const ConnectionIndex index : concerned) connections_[index].tie(tie.actors, records_.newest_version());
        with_ties.merge(concerned);
    }
}

}  // namespace sheaf::detail
