#include "base/raise.hpp"
#include "base/same_type.hpp"
#include "content/content_search.hpp"
#include "content/nearest_name.hpp"
#include "content/table_file.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/content/table.hpp>
#include <sheaf/core/detail/tables.hpp>

#include <algorithm>
#include <ranges>

namespace sheaf::detail {
namespace {

bool holds_struct(const TableData& table, const std::type_info& type) {
    return is_same_type(*table.recipe.cpp_type, type);
}

}  // namespace

std::string path_of(const TableRow* row) {
    return row != nullptr ? row->table->recipe.name + "/" + row->name : std::string();
}

void throw_empty_row() {
    throw std::logic_error("cannot read a Row that names no row");
}

const TableRow* TableData::find(std::string_view name) const {
    const auto found = std::ranges::lower_bound(rows, name, std::less<>(), &TableRow::name);
    return found != rows.end() && found->name == name ? &*found : nullptr;
}

void Tables::add(const std::string& package, std::span<const TableRecipe> recipes) {
    // All rows get their names before any gets its values, so that a row may name any other.
    std::vector<TableFile> files;
    for (const TableRecipe& recipe : recipes) {
        if (const TableData* twin = find(recipe.name))
            raise("the module {} already has a table named {}", twin->package, recipe.name);
        const Result<std::filesystem::path> file = find_content(engine_, ContentKind::table, recipe.name);
        if (!file) raise("the module {} needs tables/{}.toml, but {}", package, recipe.name, file.error());
        const auto is_alike = [&](const TableData& each) { return holds_struct(each, *recipe.cpp_type); };
        const auto number = static_cast<std::uint32_t>(std::ranges::count_if(tables_, is_alike));
        loaded_.push_back(&tables_.emplace_back(TableData{.recipe = recipe, .package = package, .number = number}));
        files.emplace_back(*file, *loaded_.back());
    }
    for (const TableFile& file : files) file.read_values(engine_);

    // A table that is loaded again unchanged keeps its number, since a client has it only once and values may still
    // hold the old rows.
    for (TableData* table : std::span(loaded_).last(recipes.size())) {
        const auto is_equal = [&](const TableData& each) {
            return each.number && each.recipe.name == table->recipe.name && each.checksum == table->checksum &&
                   holds_struct(each, *table->recipe.cpp_type);
        };
        table->number = std::ranges::find_if(tables_, is_equal)->number;
    }
}

void Tables::remove(const std::string& package) {
    std::erase_if(loaded_, [&](const TableData* each) { return each->package == package; });
}

TableData* Tables::find(std::string_view name) const {
    const auto found = std::ranges::find_if(loaded_, [&](const TableData* each) { return each->recipe.name == name; });
    return found != loaded_.end() ? *found : nullptr;
}

const TableData* Tables::find_numbered(const std::type_info& type, std::uint64_t number) const {
    // Values may still hold rows of a table whose module has been unloaded. One that was loaded again unchanged shares
    // its number, and only the newest has the struct as the present build lays it out.
    for (const TableData& table : tables_ | std::views::reverse) {
        if (table.number == number && holds_struct(table, type)) return &table;
    }
    return nullptr;
}

Tables& tables_of(const Engine& engine) {
    return engine.parts().tables;
}

const TableData& table_named(const Engine& engine, std::string_view name, const std::type_info& type) {
    const TableData* table = tables_of(engine).find(name);
    if (table == nullptr) raise("no loaded module has a table named {}; list it with module.table<T>()", excerpt(name));
    if (!holds_struct(*table, type)) raise("the table {} holds another struct than the one that was asked for", name);
    return *table;
}

Result<const TableRow*> find_row(const Engine& engine, const std::type_info& type, std::string_view name) {
    const std::size_t slash = name.find('/');
    const bool is_path = slash != std::string_view::npos;
    std::vector<const TableData*> tables;
    const TableRow* found = nullptr;
    for (const TableData* table : tables_of(engine).all()) {
        if (!holds_struct(*table, type)) continue;
        tables.push_back(table);
        if (is_path && table->recipe.name != name.substr(0, slash)) continue;
        const TableRow* row = table->find(is_path ? name.substr(slash + 1) : name);
        if (row != nullptr && found != nullptr)
            return Error{fmt::format("{} may be {} or {}; say which", excerpt(name), path_of(found), path_of(row))};
        if (row != nullptr) found = row;
    }
    if (found != nullptr) return found;
    if (tables.empty())
        return Error{fmt::format("{} names a row, but no loaded module has a table of that struct", excerpt(name))};

    std::vector<std::string> names;
    for (const TableData* table : tables) {
        for (const TableRow& row : table->rows) names.push_back(is_path ? path_of(&row) : row.name);
    }
    return Error{fmt::format("there is no row named {}{}", excerpt(name), suggestion(name, names))};
}

}  // namespace sheaf::detail
