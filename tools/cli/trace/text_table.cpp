#include "text_table.hpp"

#include <algorithm>

namespace sheaf::trace {
namespace {

/// One long name must not push every row off the screen.
constexpr std::size_t max_column_width = 60;

std::size_t characters_in(const std::string& text) {
    const auto starts_one = [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80; };
    return static_cast<std::size_t>(std::ranges::count_if(text, starts_one));
}

}  // namespace

TextTable::TextTable(std::vector<Column> columns) : columns_(std::move(columns)) {
    add({}, Tint::bold);
    for (const Column& column : columns_) rows_.front().cells.push_back(column.title);
}

void TextTable::print(Terminal& terminal) const {
    std::vector<std::size_t> widths(columns_.size());
    std::vector<bool> is_used(columns_.size());
    for (const Row& row : rows_) {
        for (std::size_t i = 0; i < widths.size(); ++i) {
            widths[i] = std::clamp(characters_in(row.cells[i]), widths[i], max_column_width);
            if (&row != &rows_.front() && !row.cells[i].empty()) is_used[i] = true;
        }
    }
    for (const Row& row : rows_) {
        std::string line;
        for (std::size_t i = 0; i < widths.size(); ++i) {
            if (!is_used[i]) continue;
            const std::string padding(widths[i] - std::min(widths[i], characters_in(row.cells[i])), ' ');
            line += "  " + (columns_[i].is_number ? padding + row.cells[i] : row.cells[i] + padding);
        }
        line.erase(line.find_last_not_of(' ') + 1);
        terminal.print(terminal.tinted(row.tint, line));
    }
}

}  // namespace sheaf::trace
