#pragma once

#include <sheaf/core/detail/table_data.hpp>
#include <sheaf/core/detail/value_codec.hpp>

#include <compare>
#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace sheaf {

namespace detail {
[[noreturn]] SHEAF_CORE_API void throw_empty_row();
}

/// One row of a data table, or none. It replicates as a few bits, in properties, containers, structs and RPC arguments.
/// It is valid for as long as its engine. A file names it as `"axe"` or `"items/axe"`, and none as `""`.
template <class T>
class Row {
public:
    Row() = default;
    Row(std::nullptr_t) {}
    explicit Row(const detail::TableRow* row) : row_(row) {}

    /// Null for none.
    [[nodiscard]] const T* get() const { return row_ != nullptr ? static_cast<const T*>(row_->value.get()) : nullptr; }
    explicit operator bool() const { return row_ != nullptr; }
    /// These throw `std::logic_error` for none.
    const T& operator*() const {
        if (row_ == nullptr) detail::throw_empty_row();
        return *get();
    }
    const T* operator->() const { return &**this; }

    /// Empty for none.
    [[nodiscard]] std::string_view name() const { return row_ != nullptr ? std::string_view(row_->name) : ""; }
    [[nodiscard]] std::string_view table_name() const {
        return row_ != nullptr ? std::string_view(row_->table->recipe.name) : "";
    }

    /// Rows compare by their names, so a client's equals the server's.
    bool operator==(const Row& other) const { return row_ == other.row_ || names() == other.names(); }
    auto operator<=>(const Row& other) const { return names() <=> other.names(); }

    [[nodiscard]] const detail::TableRow* entry() const { return row_; }

private:
    [[nodiscard]] std::tuple<std::string_view, std::string_view> names() const { return {table_name(), name()}; }

    const detail::TableRow* row_ = nullptr;
};

/// The rows that a module's file `tables/NAME.toml` gives for a struct. See `ModuleBuilder::table`.
template <class T>
class Table {
public:
    explicit Table(const detail::TableData& data) : data_(&data) {}

    [[nodiscard]] const std::string& name() const { return data_->recipe.name; }
    [[nodiscard]] std::size_t size() const { return data_->rows.size(); }
    /// None if there is no row of that name.
    [[nodiscard]] Row<T> find(std::string_view row_name) const { return Row<T>(data_->find(row_name)); }
    /// All of them, sorted by name.
    [[nodiscard]] std::vector<Row<T>> rows() const {
        std::vector<Row<T>> all;
        all.reserve(size());
        for (const detail::TableRow& row : data_->rows) all.emplace_back(&row);
        return all;
    }
    /// A checksum of the values, which formatting does not affect. A client with another is refused.
    [[nodiscard]] std::uint64_t checksum() const { return data_->checksum; }

private:
    const detail::TableData* data_;
};

template <class T>
struct detail::Codec<Row<T>> {
    static void write(ValueWriter& out, const Row<T>& value) { out.row(value.entry()); }
    static void read(ValueReader& in, Row<T>& value) { value = Row<T>(in.row(typeid(T))); }
};

}  // namespace sheaf
