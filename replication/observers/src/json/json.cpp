// The only file that includes nlohmann/json, which is slow to compile.
#include "json/safe_text.hpp"

#include <sheaf/observers/json.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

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

/// Builds a `Value` from the parser's events. Neither recurses, so the limits apply before any harm is done.
class JsonValueBuilder {
public:
    JsonValueBuilder(std::string_view text, std::size_t max_values) : text_(text), max_values_(max_values) {}

    Value result;
    std::string error;

    bool null() { return add({}); }
    bool boolean(bool value) { return add({value}); }
    bool number_integer(std::int64_t value) { return add({value}); }
    bool number_unsigned(std::uint64_t value) { return add({value}); }
    bool number_float(double value, const std::string& /*spelling*/) { return add({value}); }
    bool string(std::string& text) { return add({std::move(text)}); }
    bool binary(Json::binary_t& /*bytes*/) { return fail("binary values are not JSON"); }
    bool start_object(std::size_t /*size*/) { return open({Value::Record{}}); }
    bool start_array(std::size_t /*size*/) { return open({Value::List{}}); }
    bool end_object() { return close(); }
    bool end_array() { return close(); }

    bool key(std::string& name) {
        std::get<Value::Record>(open_.back().data).push_back({std::move(name), {}});
        return true;
    }

    // The parser's own message quotes the input, at any length.
    bool parse_error(std::size_t bytes_read, const std::string& /*token*/, const Json::exception& /*cause*/) {
        if (text_.find_first_not_of(" \t\r\n") == std::string_view::npos) return fail("it is empty");
        if (bytes_read > text_.size()) return fail("the JSON ends too soon");
        const std::string_view before = text_.substr(0, bytes_read - 1);
        const std::size_t newline = before.rfind('\n');
        if (newline == std::string_view::npos) return fail(fmt::format("not valid JSON at column {}", bytes_read));
        return fail(fmt::format("not valid JSON at line {}, column {}", std::ranges::count(before, '\n') + 1,
                                before.size() - newline));
    }

private:
    bool fail(std::string message) {
        error = std::move(message);
        return false;
    }

    bool add(Value value) {
        if (++values_ > max_values_) return fail(fmt::format("it holds more than {} values", max_values_));
        if (open_.empty()) {
            result = std::move(value);
        } else if (auto* list = std::get_if<Value::List>(&open_.back().data)) {
            list->push_back(std::move(value));
        } else {
            std::get<Value::Record>(open_.back().data).back().value = std::move(value);
        }
        return true;
    }

    bool open(Value group) {
        if (open_.size() == max_json_depth) return fail(fmt::format("it is nested more than {} deep", max_json_depth));
        open_.push_back(std::move(group));
        return true;
    }

    bool close() {
        Value group = std::move(open_.back());
        open_.pop_back();
        return add(std::move(group));
    }

    std::string_view text_;
    std::size_t max_values_;
    std::size_t values_ = 0;
    std::vector<Value> open_;
};

}  // namespace

std::string to_json(const Value& value) {
    return escape_steering(std::visit(JsonConverter{}, value.data).dump());
}

std::string json_escaped(std::string_view text) {
    const std::string quoted = to_json({std::string(text)});
    return quoted.substr(1, quoted.size() - 2);
}

std::optional<Value> parse_json(std::string_view text, std::string& error, std::size_t max_values) {
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
        error = "it is UTF-16; save it as UTF-8";
    } else if (text.starts_with("\x1f\x8b") || text.starts_with("\x28\xb5\x2f\xfd")) {
        error = "it is compressed; unpack it first";
    } else if (text.find('\0') != std::string_view::npos) {
        // The parser would take it for the end, and ignore the rest.
        error = "it holds a zero byte";
    } else {
        JsonValueBuilder builder(text, max_values);
        if (Json::sax_parse(text.begin(), text.end(), &builder)) return std::move(builder.result);
        error = std::move(builder.error);
    }
    return std::nullopt;
}

}  // namespace sheaf::detail
