#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/export.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

namespace sheaf {

class Engine;

namespace detail {

struct TableData;
struct ValueType;

struct TableRow {
    const TableData* table = nullptr;
    std::string name;
    std::size_t index = 0;
    std::shared_ptr<void> value;
};

/// What `ModuleBuilder::table` says.
struct TableRecipe {
    std::string name;
    const std::type_info* cpp_type = nullptr;
    const ValueType* type = nullptr;
    std::shared_ptr<void> (*make_value)() = nullptr;
};

/// A data table in one engine. It stays in place until the engine ends, even if its module is unloaded.
struct TableData {
    TableRecipe recipe;
    std::string package;
    std::string canonical{};  ///< The values in canonical form.
    std::uint64_t checksum = 0;
    /// Tells it from other tables of its struct on the wire. A client takes the server's, and has none if that lacks
    /// it.
    std::optional<std::uint32_t> number{};
    std::vector<TableRow> rows{};  ///< By name.

    [[nodiscard]] SHEAF_CORE_API const TableRow* find(std::string_view name) const;
};

/// Throws `std::invalid_argument` unless a loaded module has a table of that name and struct.
[[nodiscard]] SHEAF_CORE_API const TableData& table_named(const Engine& engine, std::string_view name,
                                                          const std::type_info& type);
/// Takes a row's path, or its name alone if only one table of that struct has it.
[[nodiscard]] SHEAF_CORE_API Result<const TableRow*> find_row(const Engine& engine, const std::type_info& type,
                                                              std::string_view name);

}  // namespace detail

}  // namespace sheaf
