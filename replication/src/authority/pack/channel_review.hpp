#pragma once

#include "authority/pack/bunch_writer.hpp"

namespace sheaf::detail {

// A bunch is normally encoded when its turn comes. These encode a reliable bunch at the end of a commit instead, for
// what would be gone or out of date by that turn.

/// Looks at the channels that have closed, or whose clients may see less than before. It abandons a reliable bunch
/// that holds what its client may no longer see, and puts a closing channel's last values and calls into a new one.
void review_channels(const ConnectionTable& connections, ChangeSet changes, BunchWriter& writer);

/// Before a module is unloaded: encodes the queued calls whose retained targets have one of its classes.
void encode_calls_that_need(const Package& package, ClientConnection& client, BunchWriter& writer);

}  // namespace sheaf::detail
