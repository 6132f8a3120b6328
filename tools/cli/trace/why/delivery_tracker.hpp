#pragma once

#include "why/client_evidence.hpp"
#include "why/match_index.hpp"
#include "why/presence.hpp"
#include "why/timeline.hpp"
#include "why/verdict.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

namespace sheaf::trace {

/// Follows one object or value, for one client, through the server's trace.
class DeliveryTracker {
public:
    DeliveryTracker(const Question& question, const MatchIndex& index, const ClientEvidence& evidence);

    void read(const Content& content);
    const Timeline& timeline() const { return timeline_; }
    /// The verdict as of the last record.
    Verdict verdict() const;

    [[nodiscard]] const Presence& presence() const { return presence_; }
    /// What keeps the client from seeing the subject now, if anything does.
    [[nodiscard]] std::optional<Obstacle> find_obstacle() const;
    /// What holds back the updates of its actor now, if anything does.
    [[nodiscard]] std::optional<Obstacle> find_wait() const;

private:
    /// One bunch that carries the subject, in all its parts.
    struct SentBunch {
        std::uint64_t revision = 0;
        bool carries = false;
        std::size_t parts = 1;
        std::set<std::size_t> acked{};
        std::set<std::size_t> received{};
        std::uint64_t joint = 0;
    };
    struct SentPart {
        std::shared_ptr<SentBunch> sent;
        std::size_t part = 0;
    };

    void read_record(const Event& record);
    void read_after_leaving(const Event& record);
    void read_object(const Event& record);
    void read_values(const Event& record);
    void read_decision(const Event& decision);
    void read_relevance(const Event& decision);
    void read_visibility(const Event& decision);
    void read_reference(const Event& decision);
    void read_bunch(const Bunch& bunch);
    void read_delivery_status(const Event& status);
    bool carries(const Bunch& bunch) const;
    /// Whether the bunch opens the object or has a value of the property.
    [[nodiscard]] bool names_subject(const Bunch& bunch) const;

    std::optional<Verdict> verdict_on_existence() const;
    std::optional<Verdict> verdict_on_interest() const;
    Verdict verdict_on_delivery() const;
    Verdict verdict_on_arrival() const;
    /// For a value that was on its way when the client went away or left.
    [[nodiscard]] Verdict verdict_on_absence() const;
    void add_local_writes(Verdict& verdict) const;
    void add_notes(Verdict& verdict) const;
    /// `it`, or as in `x = 5`.
    [[nodiscard]] std::string subject() const;
    /// Whether the client has the bunch, and holds it until the rest of its joint has come.
    bool is_held_by_client() const;
    Verdict lacks(std::string cause, const std::string& reason) const;
    /// Whether "it" can stand for the actor. In the story of a call, "it" is the call.
    [[nodiscard]] bool is_the_actor() const { return object_.guid == object_.actor && question_.rpc == nullptr; }
    /// "It", or the actor whose channel carries it.
    std::string carrier() const;
    std::string hidden_clause(const Event& decision) const;

    const Question& question_;
    const TracedObject& object_;
    const MatchIndex& index_;
    const ClientEvidence& evidence_;
    std::set<NetGuid> lineage_;  ///< The object and its outers, up to the actor.
    const Value* tolerance_;     ///< Null unless the property is extrapolated.
    Presence presence_;
    Timeline timeline_;

    std::optional<Event> relevance_;
    std::optional<Event> wait_;
    std::map<std::pair<NetGuid, std::string>, Event> hidden_;
    std::map<std::string, NetGuid> pending_references_;
    std::string value_;
    std::optional<std::string> held_at_move_;  ///< The value, if the client had it when the object last moved.
    bool is_surviving_ = false;                ///< The client holds it, and is loading the world that it has moved to.
    std::uint64_t last_tick_ = 0;
    std::optional<std::uint64_t> set_after_leaving_;  ///< The last tick in which the value changed after that.
    /// The tick in which the trace last described a match under way.
    std::optional<std::uint64_t> caught_up_at_;
    bool is_reloading_ = false;  ///< That description is for a reload, after which the client holds nothing.

    /// Incremented whenever the client needs the subject again: it changed, or became relevant or visible.
    std::uint64_t revision_ = 0;
    std::uint64_t sent_revision_ = 0;
    std::uint64_t arrived_revision_ = 0;
    std::uint64_t arrived_in_ = 0;     ///< The packet; zero if the trace did not see it.
    std::uint64_t arrived_joint_ = 0;  ///< Zero unless it arrived as a part of one.
    std::uint64_t last_packet_ = 0;
    std::uint64_t losses_ = 0;  ///< Since the last arrival.
    std::uint64_t last_lost_ = 0;
    std::shared_ptr<SentBunch> split_;
    std::multimap<std::uint64_t, SentPart> in_flight_;  ///< By packet.
};

}  // namespace sheaf::trace
