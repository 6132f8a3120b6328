#include <sheaf/core/detail/utf8.hpp>
#include <sheaf/observers/json.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace sheaf::detail {
namespace {

/// JSON leaves some characters raw that steer a terminal or reorder a line. `escapes_steering` writes them as `\uNNNN`.
std::string rewrite_text(std::string_view text, bool escapes_steering) {
    if (std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; })) return std::string(text);
    std::string result;
    result.reserve(text.size());
    while (!text.empty()) {
        const auto [code, bytes] = first_code_point(text);
        if (bytes == 0) {
            result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
        } else if (escapes_steering && is_text_control(code)) {
            result += fmt::format("\\u{:04x}", code);
        } else {
            result += text.substr(0, bytes);
        }
        text.remove_prefix(bytes == 0 ? 1 : bytes);
    }
    return result;
}

/// Appends a value to a line. The library spells real numbers and escapes text, but is not given a whole document,
/// since building one took most of the time of a trace's writer.
struct JsonAppender {
    std::string& out;

    void operator()(std::monostate /*nothing*/) const { out += "null"; }
    void operator()(bool value) const { out += value ? "true" : "false"; }
    void operator()(std::int64_t value) const { append_integer(fmt::format_int(value)); }
    void operator()(std::uint64_t value) const { append_integer(fmt::format_int(value)); }
    void operator()(double value) const {
        if (std::isnan(value))
            out += R"("NaN")";
        else if (std::isinf(value))
            out += value > 0 ? R"("Infinity")" : R"("-Infinity")";
        else
            out += nlohmann::json(value).dump();
    }
    void operator()(const std::string& text) const {
        const auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; };
        if (std::ranges::all_of(text, is_plain))
            out.append(1, '"').append(text).push_back('"');
        else
            out += rewrite_text(nlohmann::json(as_valid_utf8(text)).dump(), true);
    }
    void operator()(const Value::List& list) const {
        out += '[';
        for (const Value& element : list) {
            if (&element != list.data()) out += ',';
            std::visit(*this, element.data);
        }
        out += ']';
    }
    void operator()(const Value::Record& record) const {
        out += '{';
        for (const Value::Field& field : record) {
            if (&field != record.data()) out += ',';
            (*this)(field.name);
            out += ':';
            std::visit(*this, field.value.data);
        }
        out += '}';
    }

    void append_integer(const fmt::format_int& digits) const { out.append(digits.data(), digits.size()); }
};

}  // namespace

std::string to_json(const Value& value) {
    std::string line;
    std::visit(JsonAppender{line}, value.data);
    return line;
}

std::string json_escaped(std::string_view text) {
    const std::string quoted = to_json({std::string(text)});
    return quoted.substr(1, quoted.size() - 2);
}

std::string as_valid_utf8(std::string_view text) {
    return rewrite_text(text, false);
}

}  // namespace sheaf::detail
