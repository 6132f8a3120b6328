#pragma once

#include <sheaf/core/export.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace sheaf {

/// A value of any property's shape, for code that does not know the C++ type: files, dumps and traces.
struct SHEAF_CORE_API Value {
    struct Field;
    using List = std::vector<Value>;
    using Record = std::vector<Field>;

    std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string, List, Record> data;

    /// The content if it is a `T`, else null.
    template <class T>
    const T* as() const {
        return std::get_if<T>(&data);
    }

    /// The field of that name if this is a record that has one, else null.
    const Value* find(std::string_view name) const;

    bool operator==(const Value& other) const;
};

struct Value::Field {
    std::string name;
    Value value;

    bool operator==(const Field&) const = default;
};

}  // namespace sheaf
