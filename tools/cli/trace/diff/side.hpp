#pragma once

#include "read/guid_names.hpp"
#include "read/record.hpp"
#include "terminal.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace sheaf::trace {

struct SeenBunch {
    Bunch bunch;
    std::string hex;
};

/// What one side's trace says of one connection.
struct Side {
    Header header;
    std::uint32_t connection = 0;
    std::string player;
    bool is_whole = false;
    std::uint64_t last_tick = 0;
    GuidNames names;
    std::vector<SeenBunch> sent;
    std::map<std::uint64_t, std::vector<SeenBunch>> received;  ///< By packet, even one with no bunch.
    std::set<std::uint64_t> packets_sent;
    std::set<std::uint64_t> packets_acked;
    std::set<std::uint64_t> reloads;                   ///< The server's first packet after each.
    std::map<NetGuid, Event> held_back;                ///< The scheduler's decisions to wait that still stand.
    std::set<std::pair<NetGuid, std::string>> hidden;  ///< What conditions hide at the end; no name for a subobject.
    /// A client's writes to its own copies that stand at the end, by the object's GUID or path, and the property.
    std::map<std::tuple<NetGuid, std::string, std::string>, Event> local_writes;
};

/// Adds a bunch or an event of the side's own connection.
void take_record(Side& side, Record record);

/// Reads a client's trace if `connection` is absent, and else that connection of a server's. Raises `code` on bad
/// input.
std::optional<Side> read_side(const std::string& file, std::optional<std::uint32_t> connection, Terminal& terminal,
                              ExitCode& code);

}  // namespace sheaf::trace
