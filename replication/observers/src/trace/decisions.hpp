#pragma once

#include "authority/pipeline.hpp"
#include "trace/decision_log.hpp"

namespace sheaf::detail {

// The `decision` records of an authority's trace. Each is read from the state that the decision left, so the code that
// decides knows nothing of traces. They call no game code and count no work.

/// After a commit: whether the actor has a channel and why, and what its conditions hide.
void trace_relevance(DecisionLog& log, const AuthorityView& view, const ClientConnection& client,
                     const ActorRecord& actor);
/// After a send: what the actor's pending changes wait for.
void trace_schedule(DecisionLog& log, const AuthorityView& view, const ClientConnection& client,
                    const ActorRecord& actor);
/// After a send: whether the client holds the reference without its target.
void trace_reference(DecisionLog& log, const ClientConnection& client, ReferrerIndex::Referrer referrer,
                     const Object& target);

}  // namespace sheaf::detail
