#pragma once

#include <sheaf/net/detail/transport.hpp>
#include <sheaf/net/link_spec.hpp>

#include <cstdint>
#include <functional>
#include <memory>

namespace sheaf::detail {

/// Impairs what `inner` sends, each peer's share apart and by what `spec_of` says at the time of sending.
std::unique_ptr<Transport> tune_links(std::unique_ptr<Transport> inner, std::function<LinkSpec(PeerId)> spec_of,
                                      std::uint64_t seed);

}  // namespace sheaf::detail
