#pragma once

#include <sheaf/core/detail/table_data.hpp>

#include <deque>
#include <span>

namespace sheaf::detail {

/// One engine's data tables.
class SHEAF_CORE_API Tables {
public:
    explicit Tables(const Engine& engine) : engine_(engine) {}
    Tables(const Tables&) = delete;
    Tables& operator=(const Tables&) = delete;

    /// Reads a module's tables. Throws `std::invalid_argument`, as `file:line: cause`; call `remove` then.
    void add(const std::string& package, std::span<const TableRecipe> recipes);
    void remove(const std::string& package);

    /// Those of the loaded modules, oldest first.
    [[nodiscard]] const std::vector<TableData*>& all() const { return loaded_; }
    [[nodiscard]] TableData* find(std::string_view name) const;
    [[nodiscard]] const TableData* find_numbered(const std::type_info& type, std::uint64_t number) const;

private:
    const Engine& engine_;
    std::deque<TableData> tables_;
    std::vector<TableData*> loaded_;
};

[[nodiscard]] SHEAF_CORE_API Tables& tables_of(const Engine& engine);

}  // namespace sheaf::detail
