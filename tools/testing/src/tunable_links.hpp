#pragma once

#include <sheaf/net/detail/transport.hpp>
#include <sheaf/net/link_spec.hpp>

#include <cstdint>
#include <functional>
#include <memory>

namespace sheaf::detail {

/// Impairs what `inner` sends, separately for each peer, as `spec_of` specifies at the time of sending.
std::unique_ptr<Transport> tune_links(std::unique_ptr<Transport> inner, std::function<LinkSpec(PeerId)> spec_of,
                                      std::uint64_t seed);

}  // namespace sheaf::detail
