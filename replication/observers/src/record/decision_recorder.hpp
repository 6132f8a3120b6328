#pragma once

#include "record/export_recorder.hpp"
#include "record/reference_recorder.hpp"
#include "record/relevance_recorder.hpp"
#include "record/schedule_recorder.hpp"

#include <cstddef>
#include <memory>
#include <set>
#include <vector>

namespace sheaf::detail {

/// Collects the pairs of an actor and a connection whose decisions may have changed, and has those noted.
///
/// A change to a channel concerns one pair, a change to an actor's interest one for each connection, and a change to a
/// client's `Outlook` one for each actor. A tick in which only values change concerns none.
class DecisionRecorder {
public:
    DecisionRecorder(const AuthorityView& view, FrameWriter& frames)
        : view_(view), frames_(frames), out_(frames), relevance_(view, out_), references_(view, out_) {}
    DecisionRecorder(const DecisionRecorder&) = delete;
    DecisionRecorder& operator=(const DecisionRecorder&) = delete;

    void add_connection(const ClientConnection& client);
    void remove_connection(const ClientConnection& client);

    void on_channel_changed(const ClientConnection& client, const ActorRecord& actor) {
        changed_.push_back({actor.id, client.index});
    }
    void on_interest_changed(const ActorRecord& actor) { changed_for_all_.push_back(actor.id); }
    ScheduleRecorder& schedule(const ClientConnection& client) { return clients_[client.index]->schedule; }
    ReferenceRecorder& references() { return references_; }
    ExportRecorder& exports(const ClientConnection& client) { return clients_[client.index]->exports; }

    // As in `AuthorityObserver`.
    void on_captured();
    void on_committed();
    void on_sent();

private:
    /// What every decision for a client may depend on.
    struct Outlook {
        bool is_in_world = false;
        bool has_viewpoint = false;
        WorldNumber world = 0;
        std::size_t secondaries = 0;

        bool operator==(const Outlook&) const = default;
    };
    struct Client {
        ScheduleRecorder schedule;
        ExportRecorder exports;
        Outlook outlook{};
        std::set<NetGuid> levels{};
        bool needs_all = true;
    };

    void update_outlook(const ClientConnection& client);

    const AuthorityView& view_;
    FrameWriter& frames_;
    DecisionWriter out_;
    RelevanceRecorder relevance_;
    ReferenceRecorder references_;
    std::vector<std::unique_ptr<Client>> clients_;  ///< By connection index.
    std::vector<ActorId> changed_for_all_;          ///< These two since the last commit.
    std::vector<DecisionPair> changed_;
    std::vector<DecisionPair> committed_;  ///< Since the last send.
    Version captured_through_ = 0;
};

}  // namespace sheaf::detail
