#include "read/record.hpp"

#include <algorithm>

namespace sheaf::trace {

const Value* Event::find(std::string_view member) const {
    const auto field = std::ranges::find(fields, member, &Value::Field::name);
    return field != fields.end() ? &field->value : nullptr;
}

std::uint64_t Event::natural(std::string_view member) const {
    const Value* value = find(member);
    const auto* number = value != nullptr ? value->as<std::uint64_t>() : nullptr;
    return number != nullptr ? *number : 0;
}

std::string_view Event::text(std::string_view member) const {
    const Value* value = find(member);
    const auto* string = value != nullptr ? value->as<std::string>() : nullptr;
    return string != nullptr ? *string : std::string_view();
}

bool Event::flag(std::string_view member) const {
    const Value* value = find(member);
    return value != nullptr && *value == Value{true};
}

}  // namespace sheaf::trace
