#pragma once

#include "diff/pairing.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace sheaf::trace {

struct Difference {
    NetGuid guid;
    std::uint64_t tick = 0;
    std::string reason;  ///< Safe to print.
    std::string path{};  ///< Only for an object that has no GUID on the client.
};

/// All that `diff` has to say of one connection.
struct Findings {
    Findings(const Side& server_side, const Side& client_side);

    const Side& server;
    const Side& client;
    Pairing to_client;
    Pairing to_server;
    std::vector<Difference> differences;
};

/// As in `open`, `health` or `fire()`. It is safe to print.
std::string name_of_change(const Change& change);

/// Lists at most `limit` lost packets for each direction.
void print_findings(const Findings& findings, std::uint64_t limit, Terminal& terminal);
void print_findings_as_json(const Findings& findings, Terminal& terminal);

}  // namespace sheaf::trace
