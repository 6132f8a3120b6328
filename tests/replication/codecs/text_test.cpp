#include "round_trip.hpp"

#include <sheaf/core/base/log.hpp>
#include <sheaf/net/link_spec.hpp>
#include <sheaf/observers/json.hpp>
#include <sheaf/observers/trace_record.hpp>
#include <sheaf/readers/bunch_reader.hpp>
#include <sheaf/readers/json_reader.hpp>

#include <cmath>

namespace codecs {

Value::Record any_record(std::size_t most);

/// In the form in which `parse_json` gives it.
Value any_value(std::size_t most) {
    switch (below(most == 0 ? 6 : 8)) {
        case 0: return {};
        case 1: return {either()};
        case 2: return {any_natural()};
        case 3: return {~static_cast<std::int64_t>(any_natural(63))};
        case 4: {
            const double real = any_real();
            return {std::isfinite(real) ? real : 0.5};
        }
        case 5: return {any_text()};
        case 6: return {some(most, [&] { return any_value(most - 1); })};
        default: return {any_record(most)};
    }
}

Value::Record any_record(std::size_t most) {
    int unique = 0;
    return some(most, [&] { return Value::Field{std::to_string(++unique) + any_text(), any_value(most - 1)}; });
}

TEST_CASE("JSON is one printable line that is read back, and is refused if cut short") {
    check_always([] {
        const Value sent{any_record(4)};
        const std::string json = to_json(sent);
        std::string error;
        expect(printable(json) == json && parse_json(json, error) == sent);
        expect(!parse_json(json.substr(0, below(json.size())), error) && !error.empty());
    });
}

TEST_CASE("Any bytes become printable text, and valid JSON") {
    check_always([] {
        const std::string bytes = any_bytes() + any_text() + any_bytes();
        const std::string shown = printable(bytes);
        expect(printable(shown) == shown && shown.find_first_of("\n\r\x1b\x7f") == std::string::npos);
        const std::string json = to_json({bytes});
        std::string error;
        expect(printable(json) == json && parse_json(json, error).has_value());
    });
}

TracedBlock any_traced_block() {
    TracedBlock block{any_guid(), any_text(), static_cast<BlockKind>(below(4))};
    if (block.kind == BlockKind::create && either()) block.outer = any_guid();
    block.bits = any_natural(32);
    block.properties = any_record(2);
    block.calls = some(2, [] { return TracedCall{any_text(), either(), {some(2, [] { return any_value(1); })}}; });
    return block;
}

TEST_CASE("A trace's bunch record is read back") {
    check_always([] {
        TracedBunch sent{any_natural(), either(), static_cast<std::uint32_t>(any_natural(32)), any_natural()};
        if (either()) sent.channel = static_cast<std::uint32_t>(any_natural(32));
        sent.actor = any_guid();
        sent.bits = any_natural(32);
        sent.open = either();
        sent.close = static_cast<CloseReason>(below(4));
        sent.reliable = either();
        sent.superseded = either();
        if (either()) sent.part = TracedPart{any_natural(32), any_natural(32)};
        sent.exports = some(2, [] { return TracedExport{any_guid(), any_guid(), any_text()}; });
        if (either()) sent.archetype = any_guid();
        if (either()) sent.level = any_guid();
        sent.spawn = any_record(2);
        sent.blocks = some(2, any_traced_block);

        const std::string line = to_json(bunch_record(sent));
        std::string error;
        const TracedBunch read = read_bunch_record(parse_json(line, error).value(), error).value();
        expect(to_json(bunch_record(read)) == line);
    });
}

TEST_CASE("A link spec is read in any order and unit") {
    check_always([] {
        using Time = std::chrono::duration<double>;
        LinkSpec meant;
        std::string text;
        const auto add = [&](const std::string& name, std::uint64_t most, const std::string& unit, double scale) {
            if (either()) return 0.0;
            const std::uint64_t number = below(most + 1);
            const std::string setting = name + (either() ? " = " : "=") + std::to_string(number) + unit;
            text = text.empty() ? setting : either() ? text + "," + setting : setting + ", " + text;
            return static_cast<double>(number) / scale;
        };
        meant.loss = add("loss", 100, "%", 100);
        meant.duplicate = add("dup", 100, "%", 100);
        meant.delay = Time(add("delay", 10'000, "ms", 1000));
        meant.jitter = Time(add("jitter", 10, "s", 1));
        std::string error;
        expect(parse_link_spec(text, error) == meant);

        text.insert(below(text.size() + 1), either() ? any_text() : std::to_string(any_integer(20)));
        const std::optional<LinkSpec> damaged = parse_link_spec(text, error);
        expect(damaged ? damaged->loss >= 0 && damaged->loss <= 1 && damaged->delay <= Time(10)
                       : !error.empty() && error.find('\n') == std::string::npos);
    });
}

}  // namespace codecs
