#pragma once

#include "content/file_node.hpp"

#include <sheaf/core/detail/table_data.hpp>

#include <filesystem>

namespace sheaf::detail {

/// Reads a table's file in two steps. Both throw `std::invalid_argument`, as `file:line: cause`.
class TableFile {
public:
    /// Gives the table its rows, with their names alone.
    TableFile(std::filesystem::path file, TableData& table);

    /// Sets the rows' values and the table's checksum.
    void read_values(const Engine& engine) const;

private:
    std::filesystem::path file_;
    TableData* table_;
    FileNode root_;
};

}  // namespace sheaf::detail
