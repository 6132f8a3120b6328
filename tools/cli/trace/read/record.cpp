#include "read/record.hpp"

#include <algorithm>

namespace sheaf::trace {

std::span<const Value> list_in(const Value* member) {
    const auto* list = member != nullptr ? member->as<Value::List>() : nullptr;
    return list != nullptr ? *list : std::span<const Value>();
}

std::string_view text_in(const Value* member) {
    const auto* string = member != nullptr ? member->as<std::string>() : nullptr;
    return string != nullptr ? *string : std::string_view();
}

std::uint64_t natural_in(const Value* member) {
    const auto* number = member != nullptr ? member->as<std::uint64_t>() : nullptr;
    return number != nullptr ? *number : 0;
}

bool is_true(const Value* member) {
    return member != nullptr && *member == Value{true};
}

const Value* Event::find(std::string_view member) const {
    const auto field = std::ranges::find(fields, member, &Value::Field::name);
    return field != fields.end() ? &field->value : nullptr;
}

std::uint64_t Event::natural(std::string_view member) const {
    return natural_in(find(member));
}

std::string_view Event::text(std::string_view member) const {
    return text_in(find(member));
}

bool Event::flag(std::string_view member) const {
    return is_true(find(member));
}

}  // namespace sheaf::trace
