#include "diff/findings.hpp"
#include "show/outline.hpp"
#include "text_table.hpp"
#include "wording.hpp"

#include <sheaf/observers/json.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

namespace sheaf::trace {
namespace {

using Outcome = Loss::Outcome;
constexpr std::array<const char*, 4> outcome_names{"missing", "repaired", "moot", "dropped"};

std::uint64_t count_of_outcome(const Pairing& pairing, Outcome outcome) {
    return static_cast<std::uint64_t>(std::ranges::count(pairing.losses, outcome, &Loss::outcome));
}

std::uint64_t ticks_to_settle(const Loss& loss) {
    return loss.settled_by->tick - std::min(loss.settled_by->tick, loss.bunch->tick);
}

std::string outcome_text(const Loss& loss, const Terminal& terminal) {
    if (loss.outcome == Outcome::missing) return terminal.tinted(Tint::red, "never repaired");
    if (loss.outcome == Outcome::dropped) return terminal.tinted(Tint::yellow, "unreliable, so gone");
    if (loss.settled_by == nullptr) return terminal.tinted(Tint::faint, "hidden since");
    if (loss.outcome == Outcome::moot)
        return terminal.tinted(Tint::faint, fmt::format("the object went at tick {}", loss.settled_by->tick));
    return fmt::format("{} {} later by packet {}", terminal.tinted(Tint::green, "repaired"),
                       amount(ticks_to_settle(loss), "tick"), loss.settled_by->packet);
}

std::string path_on_server(const Findings& findings, NetGuid guid) {
    return findings.server.names.path_of(findings.server.connection, guid);
}

std::string path_of_difference(const Findings& findings, const Difference& difference) {
    return difference.guid ? path_on_server(findings, difference.guid) : difference.path;
}

/// One line for each run of an object's changes that had the same outcome.
void print_lost_packet(const Findings& findings, std::span<const Loss> losses, std::string_view way,
                       Terminal& terminal) {
    const Bunch& first = *losses.front().bunch;
    terminal.print(fmt::format("{}  packet {} {} {}", terminal.tinted(Tint::bold, fmt::format("tick {}", first.tick)),
                               first.packet, way, losses.front().was_late ? "came too late" : "was lost"));
    Outline outline;
    std::string names;
    for (std::size_t i = 0; i < losses.size(); ++i) {
        const Loss& loss = losses[i];
        names += (names.empty() ? "" : ", ") + name_of_change(loss.change);
        const Loss* next = i + 1 < losses.size() ? &losses[i + 1] : nullptr;
        if (next != nullptr && next->change.guid == loss.change.guid && next->outcome == loss.outcome &&
            next->settled_by == loss.settled_by)
            continue;
        const Side& server = findings.server;
        const NetGuid actor = loss.bunch->actor;
        const NetGuid within = loss.change.guid == actor ? server.names.outer_of(server.connection, actor) : actor;
        const std::string path = server.names.path_of(server.connection, loss.change.guid, within);
        outline.add(Outline::root, fmt::format("{}: {} → {}", guid_label(terminal, loss.change.guid, path),
                                               std::exchange(names, {}), outcome_text(loss, terminal)));
    }
    outline.print(terminal);
}

void print_losses(const Findings& findings, const Pairing& pairing, std::string_view way, std::uint64_t limit,
                  Terminal& terminal) {
    std::uint64_t packets = 0;
    for (auto first = pairing.losses.begin(); first != pairing.losses.end();) {
        const auto end = std::find_if(first, pairing.losses.end(),
                                      [&](const Loss& loss) { return loss.bunch->packet != first->bunch->packet; });
        if (++packets <= limit) print_lost_packet(findings, {first, end}, way, terminal);
        first = end;
    }
    if (packets > limit)
        terminal.print(fmt::format("… {} {}; see --limit", amount(packets - limit, "more packet"), way));
    if (packets > 0) terminal.print("");
}

std::vector<std::string> summary_cells(std::string way, const Pairing& pairing) {
    std::uint64_t slowest = 0;
    for (const Loss& loss : pairing.losses) {
        if (loss.outcome == Outcome::repaired) slowest = std::max(slowest, ticks_to_settle(loss));
    }
    const auto count = [&](Outcome outcome) { return with_commas(count_of_outcome(pairing, outcome)); };
    return {std::move(way),
            with_commas(pairing.packets_sent),
            with_commas(pairing.packets_sent - pairing.packets_arrived),
            with_commas(pairing.losses.size()),
            count(Outcome::repaired),
            count(Outcome::moot),
            count(Outcome::dropped),
            count(Outcome::missing),
            slowest > 0 ? amount(slowest, "tick") : ""};
}

Value direction_json(const Pairing& pairing) {
    Value::Record members{{"packets", {pairing.packets_sent}},
                          {"arrived", {pairing.packets_arrived}},
                          {"bunches_paired", {pairing.bunches_paired}}};
    for (std::size_t i = 0; i < outcome_names.size(); ++i) {
        members.push_back({outcome_names.at(i), {count_of_outcome(pairing, static_cast<Outcome>(i))}});
    }
    return {std::move(members)};
}

Value loss_json(const Findings& findings, const Loss& loss, const char* to) {
    Value::Record members{{"type", {std::string("loss")}},
                          {"to", {std::string(to)}},
                          {"tick", {loss.bunch->tick}},
                          {"packet", {loss.bunch->packet}},
                          {"late", {loss.was_late}},
                          {"guid", {loss.change.guid.value}},
                          {"path", {path_on_server(findings, loss.change.guid)}},
                          {"what", {name_of_change(loss.change)}},
                          {"outcome", {std::string(outcome_names.at(static_cast<std::size_t>(loss.outcome)))}}};
    if (loss.change.value != nullptr) members.push_back({"value", *loss.change.value});
    if (loss.settled_by != nullptr) {
        members.push_back({"by_tick", {loss.settled_by->tick}});
        members.push_back({"by_packet", {loss.settled_by->packet}});
    }
    return {std::move(members)};
}

}  // namespace

void print_findings(const Findings& findings, std::uint64_t limit, Terminal& terminal) {
    const std::string& player = findings.client.header.client;
    const std::string name = player.empty() ? "the client" : detail::json_escaped(player);
    print_losses(findings, findings.to_client, "to " + name, limit, terminal);
    print_losses(findings, findings.to_server, "from " + name, limit, terminal);

    TextTable table({{""},
                     {"packets", true},
                     {"lost", true},
                     {"news lost", true},
                     {"repaired", true},
                     {"moot", true},
                     {"unreliable", true},
                     {"missing", true},
                     {"slowest repair", true}});
    table.add(summary_cells("to " + name, findings.to_client));
    table.add(summary_cells("from " + name, findings.to_server));
    table.print(terminal);
    terminal.print("");

    if (!findings.server.is_whole || !findings.client.is_whole)
        terminal.print("A trace lacks part of the match, so only the rest is compared.");
    if (findings.differences.empty()) {
        terminal.print(fmt::format("{}: {}", name, terminal.tinted(Tint::green, "nothing is still different")));
        return;
    }
    terminal.print(fmt::format("{}: {} (its trace ends at tick {}, and the server's at {})", name,
                               terminal.tinted(Tint::red, amount(findings.differences.size(), "difference")),
                               findings.client.last_tick, findings.server.last_tick));
    for (const Difference& each : findings.differences) {
        const std::string path = path_of_difference(findings, each);
        const std::string label =
            each.guid || path.empty() ? guid_label(terminal, each.guid, path) : detail::json_escaped(path);
        terminal.print(fmt::format("  {}: {}", label, each.reason));
    }
}

void print_findings_as_json(const Findings& findings, Terminal& terminal) {
    for (const Loss& loss : findings.to_client.losses)
        terminal.print(detail::to_json(loss_json(findings, loss, "client")));
    for (const Loss& loss : findings.to_server.losses)
        terminal.print(detail::to_json(loss_json(findings, loss, "server")));
    for (const Difference& each : findings.differences) {
        terminal.print(detail::to_json({Value::Record{{"type", {std::string("difference")}},
                                                      {"tick", {each.tick}},
                                                      {"guid", {each.guid.value}},
                                                      {"path", {path_of_difference(findings, each)}},
                                                      {"reason", {each.reason}}}}));
    }
    terminal.print(detail::to_json({Value::Record{{"type", {std::string("summary")}},
                                                  {"conn", {std::uint64_t{findings.server.connection}}},
                                                  {"to_client", direction_json(findings.to_client)},
                                                  {"to_server", direction_json(findings.to_server)},
                                                  {"differences", {std::uint64_t{findings.differences.size()}}}}}));
}

}  // namespace sheaf::trace
