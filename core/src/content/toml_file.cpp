// The only file that includes toml++.

#include "content/file_node.hpp"
#include "content/nearest_name.hpp"
#include "content/toml_guard.hpp"

#include <toml++/toml.h>

#include <cctype>
#include <fstream>
#include <sstream>

namespace sheaf::detail {
namespace {

constexpr std::size_t max_file_bytes = std::size_t{4} << 20U;
constexpr std::size_t max_file_values = 500'000;

std::string read_bounded(const std::filesystem::path& file) {
    std::error_code problem;
    const std::filesystem::file_status status = std::filesystem::status(file, problem);
    if (status.type() == std::filesystem::file_type::not_found) refuse(0, "there is no such file");
    if (problem) refuse(0, "{}", problem.message());
    // Reading a pipe or a device could block, or never end.
    if (!std::filesystem::is_regular_file(status)) refuse(0, "it is not a regular file");
    const std::uintmax_t size = std::filesystem::file_size(file, problem);
    if (problem) refuse(0, "{}", problem.message());
    if (size > max_file_bytes) refuse(0, "it has {} bytes, and the limit is {} MiB", size, max_file_bytes >> 20U);

    std::string text(size, '\0');
    if (!std::ifstream(file, std::ios::binary).read(text.data(), static_cast<std::streamsize>(size))) {
        refuse(0, "it cannot be read");
    }
    return text;
}

/// False for a table that a header or a dotted key makes, and for the list that `[[headers]]` make.
bool is_value(const toml::node& node) {
    if (const toml::array* array = node.as_array())
        return array->empty() || !array->front().is_table() || is_value(array->front());
    return !node.is_table() || node.as_table()->is_inline();
}

/// `values` counts those converted so far.
FileNode to_file_node(const toml::node& source, std::size_t depth, std::size_t& values) {
    using Kind = FileNode::Kind;
    FileNode node{.line = source.source().begin.line};
    if (depth > max_file_nesting) refuse(node.line, "it is nested more than {} deep", max_file_nesting);
    if (is_value(source) && ++values > max_file_values)
        refuse(node.line, "it has more than {} values", max_file_values);

    if (const toml::table* table = source.as_table()) {
        node.items.reserve(table->size());
        for (const auto& [key, item] : *table)
            node.items.emplace_back(to_file_node(item, depth + 1, values)).key = key.str();
    } else if (const toml::array* array = source.as_array()) {
        node.kind = Kind::list;
        node.items.reserve(array->size());
        for (const toml::node& item : *array)
            node.items.push_back(to_file_node(item, depth + (is_value(item) ? 1 : 0), values));
    } else if (const auto* text = source.as_string()) {
        node.kind = Kind::text;
        node.text = text->get();
    } else if (const auto* integer = source.as_integer()) {
        node.kind = Kind::integer;
        node.integer = integer->get();
    } else if (const auto* real = source.as_floating_point()) {
        node.kind = Kind::real;
        node.real = real->get();
    } else if (const auto* boolean = source.as_boolean()) {
        node.kind = Kind::boolean;
        node.integer = boolean->get() ? 1 : 0;
    } else {
        refuse(node.line, "a date or a time is not a value; put it in quotes");
    }
    return node;
}

/// toml++ reports `class = Door` as a value of unknown type, and `name = tower` as a misspelt `true`.
void refuse_unquoted_text(const std::string& text, unsigned line_number) {
    std::istringstream lines(text);
    std::string line;
    for (unsigned number = 1; number <= line_number; ++number) std::getline(lines, line);
    const std::size_t start = line.find_first_not_of(" \t", line.find('=') + 1);
    if (line.find('=') == std::string::npos || start == std::string::npos || std::isalpha(line[start] & 0xff) == 0)
        return;

    const std::string word = line.substr(start, line.find_first_of(" \t\r,]}#", start) - start);
    if (word == "true" || word == "false" || word == "inf" || word == "nan") return;
    for (const char* boolean : {"true", "false"}) {
        if (is_near_miss(word, boolean))
            refuse(line_number, "{} is not a value; did you mean {}?", excerpt(word), boolean);
    }
    refuse(line_number, "{} is not a value; put text in quotes, and write a number as in -0.5", excerpt(word));
}

}  // namespace

FileNode read_toml_file(const std::filesystem::path& file) {
    const std::string text = read_bounded(file);
    if (text.find('\0') != std::string::npos) refuse(1, "it is UTF-16 or not text; save it as UTF-8");
    try {
        std::size_t values = 0;
        return to_file_node(toml::parse(guard_toml(text)), 0, values);
    } catch (const toml::parse_error& error) {
        refuse_unquoted_text(text, error.source().begin.line);
        refuse(error.source().begin.line, "{}", error.description());
    }
}

}  // namespace sheaf::detail
