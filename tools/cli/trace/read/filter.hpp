#pragma once

#include "read/guid_names.hpp"
#include "read/record.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::trace {

struct TickRange {
    std::uint64_t first = 0;
    std::uint64_t last = UINT64_MAX;
};

/// Reads `A..B`, `A..`, `..B` or `A`. Nothing if it is none of these, or runs backwards.
std::optional<TickRange> parse_tick_range(std::string_view text);
/// Reads decimal digits and nothing else.
std::optional<std::uint64_t> parse_natural(std::string_view text);

/// Which records to take. A record must match one entry of each list that is not empty.
struct Filter {
    TickRange ticks;
    std::vector<std::uint64_t> connections;
    std::vector<std::uint64_t> guids;
    std::vector<std::string> classes;
    std::vector<std::string> events;  ///< With any of these, no bunch matches.
    bool acks = false;                ///< Whether to take `packet_acked` when `events` is empty.
    bool all = false;                 ///< The same for that and the other routine records.

    bool accepts_place(std::uint64_t tick, std::uint32_t connection) const;
    bool accepts_object(std::uint32_t connection, NetGuid guid, const GuidNames& names) const;
    /// Whether it may leave out a bunch or an ack.
    bool is_narrow() const;
    bool accepts(const Bunch& bunch, const GuidNames& names) const;
    bool accepts(const Event& event, const GuidNames& names) const;
};

}  // namespace sheaf::trace
