#include "show/bit_view.hpp"

#include "show/value_text.hpp"
#include "wording.hpp"

#include <sheaf/observers/json.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace sheaf::trace {
namespace {

constexpr std::uint64_t bits_in_row = 32;
constexpr std::uint64_t brief_rows = 4;

std::string binary_digits(const std::string& hex, std::uint64_t first, std::uint64_t count) {
    std::string digits;
    for (std::uint64_t i = 0; i < count && !hex.empty(); ++i) {
        const char* pair = &hex[static_cast<std::size_t>((first + i) / 8 * 2)];
        unsigned byte = 0;
        std::from_chars(pair, pair + 2, byte, 16);
        if (i > 0 && i % 8 == 0) digits += ' ';
        digits += (byte >> ((first + i) % 8) & 1U) != 0 ? '1' : '0';
    }
    return digits;
}

Tint tint_of_span(const Span& span) {
    if (span.what == "field") return Tint::plain;
    if (span.what == "call") return Tint::magenta;
    if (span.what == "spawn") return Tint::green;
    if (span.what == "block") return Tint::cyan;
    return span.what == "export" ? Tint::yellow : Tint::faint;
}

const Value* value_of_span(const Bunch& bunch, const Span& span) {
    const auto block = std::ranges::find(bunch.blocks, span.guid, &Block::guid);
    if (block == bunch.blocks.end() || (span.what != "field" && span.what != "spawn")) return nullptr;
    for (const Value::Record* values : {&block->properties, &bunch.spawn}) {
        const auto field = std::ranges::find(*values, span.name, &Value::Field::name);
        if (field != values->end()) return &field->value;
    }
    return nullptr;
}

struct BitPrinter {
    const Bunch& bunch;
    const GuidNames& names;
    std::size_t max_value_bytes;
    Terminal& terminal;

    std::string meaning(const Span& span) const {
        const std::string what = fmt::format("{:8}", detail::json_escaped(span.what));
        if (const Value* value = value_of_span(bunch, span)) {
            return fmt::format("{}{} = {}", what, detail::json_escaped(span.name), value_text(*value, max_value_bytes));
        }
        if (span.what == "channel" && bunch.channel) return what + std::to_string(*bunch.channel);
        if (!span.guid) return detail::json_escaped(span.what);
        return what + guid_label(terminal, span.guid,
                                 span.name.empty() ? names.class_of(bunch.connection, span.guid) : span.name);
    }

    void print(const Layout& layout) const {
        terminal.print(terminal.tinted(Tint::faint, "     offset  bits  as written"));
        for (const Span& span : layout.spans) {
            const auto row = [&](std::uint64_t done) {
                const std::string digits =
                    binary_digits(layout.hex, span.offset + done, std::min(bits_in_row, span.bits - done));
                return terminal.tinted(tint_of_span(span), done == 0 ? fmt::format("{:35}", digits) : digits);
            };
            terminal.print(fmt::format("{:11}{:6}  {}  {}", span.offset, span.bits, row(0), meaning(span)));
            for (std::uint64_t done = bits_in_row; done < span.bits && !layout.hex.empty(); done += bits_in_row) {
                const bool is_enough = done == brief_rows * bits_in_row && max_value_bytes != SIZE_MAX;
                terminal.print(
                    fmt::format("{:19}{}", "", is_enough ? "… " + amount(span.bits - done, "more bit") : row(done)));
                if (is_enough) break;
            }
        }
    }
};

}  // namespace

void print_bits(const Record& record, const GuidNames& names, std::size_t max_value_bytes, Terminal& terminal) {
    if (record.wire.spans.empty() && record.body.spans.empty())
        return terminal.print(terminal.tinted(Tint::faint, "     (its bits are not in the trace)"));
    const BitPrinter printer{std::get<Bunch>(record.content), names, max_value_bytes, terminal};
    if (!record.wire.spans.empty()) printer.print(record.wire);
    if (record.body.spans.empty()) return;
    terminal.print(fmt::format("     all its parts together, {}:", amount(record.body.bits, "bit")));
    printer.print(record.body);
}

}  // namespace sheaf::trace
