#pragma once

#include <vector>

namespace sheaf::detail {

/// Call this before adding to a list whose dead entries are removed lazily. It leaves the list at most half full, so
/// pruning costs amortised constant time for each addition, even if it removes only one entry.
template <class T>
void prune_if_full(std::vector<T>& entries, const auto& prune) {
    if (entries.size() < entries.capacity()) return;
    prune();
    entries.reserve(2 * entries.size());
}

}  // namespace sheaf::detail
