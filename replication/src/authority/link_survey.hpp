#pragma once

#include "authority/link.hpp"
#include "authority/package_map.hpp"
#include "report/decision_log.hpp"

namespace sheaf::detail {

// These read a decision off the state that it left, so the code that decides knows nothing of the trace. They call no
// gameplay and count no work.

/// After a commit: whether the actor has a channel and why, and what its conditions hide.
void survey_interest(DecisionLog& log, const Link& link, const ActorRecord& actor);
/// After a send: what the actor's news waits for.
void survey_schedule(DecisionLog& log, Link& link, const ActorRecord& actor);
/// After a send: whether the client holds the reference without its target.
void survey_reference(DecisionLog& log, const Link& link, ReferrerIndex::Referrer referrer, const Object& target);

}  // namespace sheaf::detail
