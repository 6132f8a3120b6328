#pragma once

#include "authority/capture/record_table.hpp"
#include "authority/client_connection.hpp"

#include <optional>
#include <vector>

namespace sheaf::detail {

/// Collects the *ties* of one tick: sets of actors whose changes a client must get at once. `send_together` and a move
/// make one for every client, and a request makes one for its caller, of all that its handler changes. So does each
/// tick for a client that predicts several actors.
class TieList {
public:
    TieList(RecordTable& records, const ConnectionTable& connections) : records_(records), connections_(connections) {}

    void add(std::vector<const ActorRecord*> actors) { add_for(std::move(actors), nullptr); }
    /// Null means for every client.
    void add_for(std::vector<const ActorRecord*> actors, ClientConnection* only_for);

    /// These two enclose a request's handler.
    void begin_request(const ActorRecord& target);
    void end_request(ClientConnection& caller);
    /// The actor has changed in some other way than by a write.
    void note_change(const ActorRecord& actor) {
        if (request_) request_->actors.push_back(&actor);
    }

    void remove_connection(const ClientConnection& client);
    /// Once a commit, when the channels are up to date: hands each tie to the connections that it concerns.
    void distribute();

private:
    struct Tie {
        std::vector<const ActorRecord*> actors;
        ClientConnection* only_for = nullptr;
    };

    struct Request {
        std::vector<const ActorRecord*> actors;
        std::size_t first_write = 0;
    };

    RecordTable& records_;
    const ConnectionTable& connections_;
    std::vector<Tie> ties_;
    std::optional<Request> request_;
};

}  // namespace sheaf::detail
