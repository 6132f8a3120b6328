#include "diff/findings.hpp"

#include "show/value_text.hpp"

#include <sheaf/observers/json.hpp>

#include <fmt/format.h>

namespace sheaf::trace {
namespace {

std::string missing_reason(const Loss& loss) {
    constexpr std::size_t brief = 60;
    const std::string name = name_of_change(loss.change);
    const std::string cause = fmt::format("packet {} of tick {} {}", loss.bunch->packet, loss.bunch->tick,
                                          loss.was_late ? "came too late" : "never arrived");
    if (loss.change.kind != Change::Kind::property) return fmt::format("its {} is missing: {}", name, cause);
    return fmt::format("{} was last sent as {}, but {}: {}", name, value_text(*loss.change.value, brief),
                       loss.held != nullptr ? "last arrived as " + value_text(*loss.held, brief) : "has not arrived",
                       cause);
}

std::string local_write_reason(const Event& write) {
    constexpr std::size_t brief = 60;
    const auto text_of = [&](std::string_view member) {
        return write.find(member) != nullptr ? value_text(*write.find(member), brief) : "?";
    };
    return fmt::format(
        "the client wrote {} = {} to its own copy at tick {}, over {}, and the server has not sent it since",
        detail::json_escaped(write.text("property")), text_of("value"), write.tick, text_of("received"));
}

void add_differences(const Pairing& pairing, std::uint64_t before_packet, std::vector<Difference>& differences) {
    for (const auto& [bunch, reason] : pairing.mismatches) {
        differences.push_back({bunch->actor, bunch->tick,
                               fmt::format("in packet {} of tick {}, {}", bunch->packet, bunch->tick, reason)});
    }
    // Only the last loss of each change counts.
    std::map<std::tuple<NetGuid, Change::Kind, std::string>, const Loss*> latest;
    for (const Loss& loss : pairing.losses) {
        if (loss.outcome != Loss::Outcome::missing || loss.bunch->packet >= before_packet) continue;
        latest[{loss.change.guid, loss.change.kind, loss.change.name}] = &loss;
    }
    for (const auto& [key, loss] : latest)
        differences.push_back({loss->change.guid, loss->bunch->tick, missing_reason(*loss)});
}

}  // namespace

Findings::Findings(const Side& server_side, const Side& client_side)
    : server(server_side),
      client(client_side),
      to_client(pair_records(server, client)),
      to_server(pair_records(client, server)) {
    add_differences(to_client, UINT64_MAX, differences);
    // A client goes on calling until it hears that the server has gone.
    add_differences(to_server, server.received.empty() ? 0 : server.received.rbegin()->first, differences);
    for (const auto& [guid, decision] : server.held_back) {
        differences.push_back({guid, decision.tick,
                               fmt::format("it has had news waiting since tick {} ({})", decision.tick,
                                           detail::json_escaped(decision.text("state")))});
    }
    for (const auto& [key, write] : client.local_writes)
        differences.push_back({write.guid, write.tick, local_write_reason(write), std::string(write.text("path"))});
}

std::string name_of_change(const Change& change) {
    switch (change.kind) {
        case Change::Kind::open: return "open";
        case Change::Kind::create: return "create";
        case Change::Kind::remove: return "delete";
        case Change::Kind::close: return "close";
        case Change::Kind::part: return "part " + change.name;
        case Change::Kind::call: return detail::json_escaped(change.name) + "()";
        case Change::Kind::property: break;
    }
    return detail::json_escaped(change.name);
}

}  // namespace sheaf::trace
