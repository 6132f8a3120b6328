#pragma once

#include <cstdint>
#include <string>

namespace sheaf::detail {

/// The answer to a request whose handler has not run, where the caller has no channel for its target.
struct RefusedRequest {
    std::uint64_t id = 0;
    std::string reason{};

    bool operator==(const RefusedRequest&) const = default;
};

}  // namespace sheaf::detail
