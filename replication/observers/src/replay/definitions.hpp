#pragma once

#include "authority/capture/package_map.hpp"
#include "replay/bytes.hpp"

#include <cstdint>
#include <unordered_map>
#include <unordered_set>

namespace sheaf::detail::replay {

/// Describes each class and names each static object once, ahead of the first record that needs it.
class Definitions {
public:
    explicit Definitions(const PackageMap& package_map) : package_map_(package_map) {}

    std::uint64_t number_of(const Class& type);
    /// Does nothing for a dynamic GUID.
    void need_name(NetGuid guid);

    /// Moves the definitions that are still owed into `frame`.
    void flush(ByteWriter& frame);
    /// What is needed from now on is defined again, for a reader that starts here.
    void forget();

private:
    const PackageMap& package_map_;
    std::unordered_map<std::uint64_t, std::uint64_t> numbers_;  ///< By serial, which a reloaded class does not keep.
    std::unordered_set<std::uint64_t> named_;
    ByteWriter owed_;
};

}  // namespace sheaf::detail::replay
