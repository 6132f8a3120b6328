#include <sheaf/core/detail/utf8.hpp>
#include <sheaf/observers/json.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace sheaf::detail {
namespace {

using Json = nlohmann::ordered_json;

struct JsonConverter {
    Json operator()(std::monostate /*nothing*/) const { return nullptr; }
    Json operator()(bool value) const { return value; }
    Json operator()(std::int64_t value) const { return value; }
    Json operator()(std::uint64_t value) const { return value; }
    Json operator()(const std::string& text) const { return as_valid_utf8(text); }

    Json operator()(double value) const {
        if (std::isnan(value)) return "NaN";
        if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
        return value;
    }
    Json operator()(const Value::List& list) const {
        Json::array_t array;
        array.reserve(list.size());
        for (const Value& element : list) array.push_back(std::visit(*this, element.data));
        return array;
    }
    Json operator()(const Value::Record& record) const {
        Json::object_t object;
        object.reserve(record.size());
        // Appending avoids the map's search for each key, which is linear.
        for (const auto& [name, value] : record) {
            object.emplace_back(as_valid_utf8(name), std::visit(*this, value.data));
        }
        return object;
    }
};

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

}  // namespace

std::string to_json(const Value& value) {
    return rewrite_text(std::visit(JsonConverter{}, value.data).dump(), true);
}

std::string json_escaped(std::string_view text) {
    const std::string quoted = to_json({std::string(text)});
    return quoted.substr(1, quoted.size() - 2);
}

std::string as_valid_utf8(std::string_view text) {
    return rewrite_text(text, false);
}

}  // namespace sheaf::detail
