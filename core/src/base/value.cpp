#include <sheaf/core/base/value.hpp>

namespace sheaf {

const Value* Value::find(std::string_view name) const {
    if (const auto* record = as<Record>()) {
        for (const Field& field : *record) {
            if (field.name == name) return &field.value;
        }
    }
    return nullptr;
}

bool Value::operator==(const Value& other) const {
    return data == other.data;
}

}  // namespace sheaf
