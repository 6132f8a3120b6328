#pragma once

#include "record/decision_writer.hpp"

#include <span>
#include <string>

namespace sheaf::detail {

/// Notes whether an actor has a channel and why, and what its conditions hide.
class RelevanceRecorder {
public:
    RelevanceRecorder(const AuthorityView& view, DecisionWriter& out) : view_(view), out_(out) {}

    /// After a commit. The pairs are sorted, and their connections exist.
    void record(std::span<const DecisionPair> pairs);

private:
    void record(const ClientConnection& client, const ActorRecord& actor);
    void record_by_rule(const ClientConnection& client, const ActorRecord& actor, bool has_channel);
    void record_conditions(const ClientConnection& client, const ObjectRecord& record, Roles roles);
    void record_condition(const ClientConnection& client, const ObjectRecord& record, std::string_view property,
                          VisibilityRule rule, Roles roles);

    const AuthorityView& view_;
    DecisionWriter& out_;
    /// The details of the last actor's rule, where they are the same for all who do not own it.
    const ActorRecord* shared_for_ = nullptr;
    std::string shared_details_;
};

}  // namespace sheaf::detail
