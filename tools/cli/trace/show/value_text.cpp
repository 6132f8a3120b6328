#include "show/value_text.hpp"

#include <sheaf/observers/json.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace sheaf::trace {
namespace {

class ValuePrinter {
public:
    explicit ValuePrinter(std::size_t max_bytes) : max_bytes_(max_bytes) {}

    std::string text;

    void add(const Value& value) {
        if (const auto* list = value.as<Value::List>()) {
            add_group('[', *list, ']');
        } else if (const auto* record = value.as<Value::Record>()) {
            add_group('{', *record, '}');
        } else if (const auto* string = value.as<std::string>()) {
            add_string(*string);
        } else if (const auto* real = value.as<double>()) {
            text += fmt::format("{}", *real);
        } else {
            text += detail::to_json(value);
        }
    }

private:
    void add(const Value::Field& field) {
        text += detail::json_escaped(field.name) + ": ";
        add(field.value);
    }

    template <class Item>
    void add_group(char open, const std::vector<Item>& items, char close) {
        text += open;
        for (std::size_t i = 0; i < items.size(); ++i) {
            if (i > 0) text += ", ";
            if (text.size() > max_bytes_) {
                text += fmt::format("… {} more", items.size() - i);
                break;
            }
            add(items[i]);
        }
        text += close;
    }

    void add_string(const std::string& string) {
        constexpr std::size_t always_shown = 32;
        std::size_t shown = std::max(always_shown, max_bytes_ - std::min(max_bytes_, text.size()));
        while (shown < string.size() && (static_cast<unsigned char>(string[shown]) & 0xc0U) == 0x80) ++shown;
        text += detail::to_json({string.substr(0, shown)});
        if (shown < string.size()) text += fmt::format("… {} more bytes", string.size() - shown);
    }

    std::size_t max_bytes_;
};

}  // namespace

std::string value_text(const Value& value, std::size_t max_bytes) {
    ValuePrinter printer(max_bytes);
    printer.add(value);
    return std::move(printer.text);
}

}  // namespace sheaf::trace
