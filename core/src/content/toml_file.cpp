// The one place that knows toml++.

#include "content/file_node.hpp"
#include "content/toml_guard.hpp"

#include <toml++/toml.h>

#include <fstream>

namespace sheaf::detail {
namespace {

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

FileNode to_file_node(const toml::node& source) {
    using Kind = FileNode::Kind;
    FileNode node{.line = source.source().begin.line};
    if (const toml::table* table = source.as_table()) {
        node.items.reserve(table->size());
        for (const auto& [key, item] : *table) node.items.emplace_back(to_file_node(item)).key = key.str();
    } else if (const toml::array* array = source.as_array()) {
        node.kind = Kind::list;
        node.items.reserve(array->size());
        for (const toml::node& item : *array) node.items.push_back(to_file_node(item));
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

}  // namespace

FileNode read_toml_file(const std::filesystem::path& file) {
    const std::string bytes = read_bounded(file);
    std::string_view text = bytes;
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") || text.find('\0') != std::string_view::npos) {
        refuse(1, "it is UTF-16 or not text; save it as UTF-8");
    }
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    try {
        return to_file_node(toml::parse(guard_toml(text)));
    } catch (const toml::parse_error& error) {
        refuse(error.source().begin.line, "{}", error.description());
    }
}

}  // namespace sheaf::detail
