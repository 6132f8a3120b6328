#include "content/file_node.hpp"

#include "content/nearest_name.hpp"

#include <sheaf/core/base/log.hpp>
#include <sheaf/core/base/version.hpp>
#include <sheaf/core/object/object.hpp>

#include <algorithm>

namespace sheaf::detail {

const FileNode* FileNode::find(std::string_view item_key) const {
    if (kind != Kind::table) return nullptr;
    const auto item = std::ranges::lower_bound(items, item_key, std::less<>(), &FileNode::key);
    return item != items.end() && item->key == item_key ? &*item : nullptr;
}

std::string FileNode::description() const {
    switch (kind) {
        case Kind::boolean: return integer != 0 ? "true" : "false";
        case Kind::integer: return fmt::format("the number {}", integer);
        case Kind::real: return fmt::format("the number {}", real);
        case Kind::text: return "the text " + excerpt(text);
        case Kind::list: return fmt::format("a list of {}", items.size());
        case Kind::table: break;
    }
    return "a table";
}

const std::string& FileNode::as_text() const {
    if (kind != Kind::text)
        refuse(line, "{}{}expected text in quotes, found {}", key, key.empty() ? "" : ": ", description());
    return text;
}

const FileNode& FileNode::required_text(std::string_view item_key, std::string_view what) const {
    if (const FileNode* item = find(item_key)) {
        item->as_text();
        return *item;
    }
    for (const FileNode& item : items) {
        if (is_near_miss(item.key, item_key))
            refuse(item.line, "{} has no key {}; did you mean {}?", what, excerpt(item.key), item_key);
    }
    refuse(line, "{} needs a {}, as in {} = \"...\"", what, item_key, item_key);
}

const std::vector<FileNode>& FileNode::tables(std::string_view item_key) const {
    static const std::vector<FileNode> none;
    const FileNode* list = find(item_key);
    if (list == nullptr) return none;
    if (list->kind != Kind::list) {
        refuse(list->line, "{0}: expected a list of tables, found {1}; did you mean [[{0}]]?", item_key,
               list->description());
    }
    for (const FileNode& item : list->items) {
        if (item.kind != Kind::table) refuse(item.line, "{}: expected a table, found {}", item_key, item.description());
    }
    return list->items;
}

std::string located(const std::filesystem::path& file, unsigned line, std::string_view message) {
    if (line == 0) return printable(fmt::format("{}: {}", file.string(), message));
    return printable(fmt::format("{}:{}: {}", file.string(), line, message));
}

std::string excerpt(std::string_view text) {
    std::size_t length = std::min<std::size_t>(text.size(), 80);
    const auto continues_a_character = [](char c) { return (static_cast<unsigned char>(c) & 0xc0U) == 0x80U; };
    while (length > 0 && length < text.size() && continues_a_character(text[length])) --length;
    return fmt::format("\"{}{}\"", printable(text.substr(0, length)), length < text.size() ? "..." : "");
}

bool is_plain_name(std::string_view name) {
    const auto is_bad = [](char c) { return c == '/' || c == '\x7f' || static_cast<unsigned char>(c) < ' '; };
    return !name.empty() && name.size() <= max_name_bytes && std::ranges::none_of(name, is_bad);
}

void check_format(const FileNode& root) {
    constexpr std::int64_t newest_format = 1;
    const FileNode* format = root.find("format");
    if (format == nullptr) refuse(1, "it has no format number; begin the file with format = {}", newest_format);
    const bool is_whole = format->kind == FileNode::Kind::integer;
    if (is_whole && format->integer > newest_format) {
        refuse(format->line, "format {} is newer than Sheaf {}, which reads format {}", format->integer, version(),
               newest_format);
    }
    if (!is_whole || format->integer < 1)
        refuse(format->line, "format: expected the whole number 1, found {}", format->description());
}

void check_top_level(const FileNode& root, const std::vector<std::string>& keys) {
    // A newer format may have keys that this version does not know, and a missing one may be among the misspelt keys.
    if (root.find("format") != nullptr) check_format(root);
    for (const FileNode& item : root.items) {
        if (std::ranges::find(keys, item.key) != keys.end()) continue;
        refuse(item.line, "unknown key {}{}", excerpt(item.key), suggestion(item.key, keys));
    }
    check_format(root);
}

}  // namespace sheaf::detail
