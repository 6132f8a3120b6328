#pragma once

#include "journal/frame_writer.hpp"

#include <sheaf/replication/detail/observer.hpp>

#include <memory>

namespace sheaf::detail {

/// The observer that notes an authority's events as entries. It is all of a trace that runs on the tick's thread: it
/// copies packets without reading them, and looks only at what has changed. `frames` must outlive it.
///
/// `is_late` says that the match has begun. The tracer then starts by describing what it has missed.
[[nodiscard]] std::unique_ptr<AuthorityObserver> make_authority_tracer(FrameWriter& frames, bool is_late);

}  // namespace sheaf::detail
