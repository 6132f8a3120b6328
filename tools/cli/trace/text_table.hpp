#pragma once

#include "terminal.hpp"

#include <string>
#include <utility>
#include <vector>

namespace sheaf::trace {

/// Rows of text that are printed in columns. A column with only empty cells is left out.
class TextTable {
public:
    struct Column {
        std::string title;
        bool is_number = false;  ///< It is set to the right.
    };

    explicit TextTable(std::vector<Column> columns);

    /// One cell for each column, already escaped and with no colour.
    void add(std::vector<std::string> cells, Tint tint = Tint::plain) { rows_.push_back({std::move(cells), tint}); }
    void print(Terminal& terminal) const;

private:
    struct Row {
        std::vector<std::string> cells;
        Tint tint;
    };

    std::vector<Column> columns_;
    std::vector<Row> rows_;
};

}  // namespace sheaf::trace
