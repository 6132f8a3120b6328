#include "html/page_text.hpp"

#include <sheaf/observers/json.hpp>

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

namespace sheaf::trace {
namespace {

constexpr auto page_start = std::to_array<const char*>({
#include "page_start.inc"
});

/// JavaScript would round whole numbers past 2^53, so they go as text.
void quote_wide_numbers(Value& value) {
    constexpr std::int64_t exact = std::int64_t{1} << 53U;
    if (const auto* natural = value.as<std::uint64_t>()) {
        if (std::cmp_greater(*natural, exact)) value.data = std::to_string(*natural);
    } else if (const auto* integer = value.as<std::int64_t>()) {
        if (*integer < -exact) value.data = std::to_string(*integer);
    } else if (auto* list = std::get_if<Value::List>(&value.data)) {
        for (Value& element : *list) quote_wide_numbers(element);
    } else if (auto* record = std::get_if<Value::Record>(&value.data)) {
        for (Value::Field& field : *record) quote_wide_numbers(field.value);
    }
}

}  // namespace

std::string empty_page() {
    std::string page;
    for (const char* piece : page_start) page += piece;
    return page;
}

std::string page_line(Value record) {
    quote_wide_numbers(record);
    const std::string json = detail::to_json(record);
    std::string line;
    // Without a `<`, no string can end the element or open a comment in it.
    std::string_view rest = json;
    for (std::size_t at = rest.find('<'); at != std::string_view::npos; at = rest.find('<')) {
        line.append(rest.substr(0, at)).append("\\u003c");
        rest.remove_prefix(at + 1);
    }
    line.append(rest).push_back('\n');
    return line;
}

}  // namespace sheaf::trace
