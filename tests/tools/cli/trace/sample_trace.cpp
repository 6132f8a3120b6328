#include "sample_trace.hpp"

#include <sheaf/observers/trace_writer.hpp>

namespace trace_tests {

using sheaf::Value;
using sheaf::detail::BlockKind;
using sheaf::detail::TracedBunch;

Value natural(std::uint64_t number) {
    return {number};
}

Value text(const std::string& content) {
    return {content};
}

TracedBunch opening_bunch() {
    return {.tick = 1,
            .connection = 1,
            .packet = 3,
            .channel = 0,
            .actor = {4},
            .bits = 912,
            .open = true,
            .reliable = true,
            .exports = {{{3}, {0}, "arena"}, {{5}, {3}, "Default__GameState"}, {{7}, {3}, "courtyard"}},
            .archetype = {5},
            .level = {7},
            .spawn = {{"location", {Value::List{{1.5}, {2.0}, {0.0}}}}},
            .blocks = {{.guid = {4}, .class_name = "GameState", .bits = 3},
                       {.guid = {6}, .class_name = "MatchManager", .kind = BlockKind::create, .bits = 22},
                       {.guid = {8},
                        .class_name = "ScoreSubsystem",
                        .kind = BlockKind::create,
                        .outer = {6},
                        .bits = 41,
                        .properties = {{"total", natural(40)}}}}};
}

std::string sample_trace() {
    sheaf::detail::TraceWriter writer({.role = sheaf::NetRole::proxy, .tick_rate = 30, .client = "ada"});
    writer.bunch(opening_bunch());
    writer.event(
        1, "created_from_replication",
        {{"guid", natural(8)}, {"class", text("ScoreSubsystem")}, {"outer", natural(6)}, {"collection", natural(6)}});
    writer.event(2, "packet_acked", {{"conn", natural(1)}, {"packet", natural(1)}});

    TracedBunch update{.tick = 3, .connection = 1, .packet = 4, .channel = 0, .actor = {4}, .bits = 130};
    update.blocks = {
        {.guid = {8}, .class_name = "ScoreSubsystem", .bits = 120, .properties = {{"total", natural(45)}}}};
    update.blocks[0].calls = {{"announce", true, {Value::List{text("ada leads"), natural(2)}}}};
    writer.bunch(update);

    writer.event(4, "packet_lost", {{"conn", natural(1)}, {"packet", natural(2)}});
    writer.bunch({.tick = 5,
                  .connection = 1,
                  .packet = 5,
                  .channel = 0,
                  .actor = {4},
                  .bits = 9,
                  .close = sheaf::detail::CloseReason::destroyed});

    std::string trace;
    for (const std::string& line : writer.lines()) trace += line + "\n";
    return trace;
}

}  // namespace trace_tests
