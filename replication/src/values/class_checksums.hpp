#pragma once

#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/object/class.hpp>
#include <sheaf/replication/detail/schema.hpp>

#include <cstdint>
#include <unordered_map>

namespace sheaf::detail {

/// Works out each class's `class_checksum` once.
class ClassChecksums {
public:
    std::uint32_t of(const Class& type) {
        const std::uint64_t serial = NetView(type).serial();
        auto found = by_serial_.find(serial);
        if (found == by_serial_.end()) found = by_serial_.emplace(serial, class_checksum(type)).first;
        return found->second;
    }

private:
    /// A class that is loaded again may have its old address, but never its old serial.
    std::unordered_map<std::uint64_t, std::uint32_t> by_serial_;
};

}  // namespace sheaf::detail
