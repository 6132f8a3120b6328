#include <sheaf/readers/json_reader.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace sheaf::detail {
namespace {

using Json = nlohmann::ordered_json;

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
