// The only file that includes toml++.

#include "content/file_node.hpp"
#include "content/nearest_name.hpp"

#include <sheaf/core/detail/utf8.hpp>

#include <toml++/toml.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <fstream>
#include <sstream>

namespace sheaf::detail {
namespace {

constexpr std::size_t max_file_bytes = std::size_t{4} << 20U;
constexpr std::size_t max_file_nesting = 32;
constexpr std::size_t max_file_tables = 50'000;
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

    std::string text(static_cast<std::size_t>(size), '\0');
    if (!std::ifstream(file, std::ios::binary).read(text.data(), static_cast<std::streamsize>(size))) {
        refuse(0, "it cannot be read");
    }
    return text;
}

/// Copies a document, line for line, into a form that avoids four bugs of toml++ 3.3, or throws `FileError`. It does
/// not parse: it only counts punctuation outside strings and comments, and leaves all other mistakes to toml++.
///
/// 1. It recurses once for each part of a dotted key, so `a.a.a...` overflows the stack.
/// 2. It searches its list of tables linearly for each header and dotted key, which takes quadratic time.
/// 3. `is_non_ascii_horizontal_whitespace` has undefined behaviour for U+00E9, U+3001 and others. It is called outside
///    strings and comments, and on the first non-blank character after a backslash in a multi-line string. There
///    toml++ also drops Unicode spaces such as U+3000, which TOML keeps.
/// 4. It asserts, or assumes, that a key follows a header's bracket and that no `}` stands for a value in a list.
class TomlGuard {
public:
    explicit TomlGuard(std::string_view text) : rest_(text) {}

    std::string run() {
        while (!rest_.empty()) {
            const char next = rest_.front();
            check_follows(next);
            if (next == '#')
                copy(rest_.find('\n'));
            else if (next == '"' || next == '\'')
                copy_string(next);
            else if (static_cast<unsigned char>(next) >= 0x80)
                copy_non_ascii();
            else if (is_in_value() && (std::isdigit(next) != 0 || next == '+' || next == '-'))
                copy_number();
            else
                copy_ascii(next);
        }
        check_follows('\n');
        return std::move(copied_);
    }

private:
    unsigned line() const { return static_cast<unsigned>(1 + std::ranges::count(copied_, '\n')); }

    void copy(std::size_t bytes) {
        copied_ += rest_.substr(0, bytes);
        rest_.remove_prefix(std::min(bytes, rest_.size()));
    }

    bool is_in_value() const { return open_.starts_with('=') && !open_.ends_with('{'); }

    /// toml++ scans a number to the next separator, so a quote inside one starts no string.
    void copy_number() {
        const auto ends_it = [](unsigned char c) { return c <= ' ' || c >= 0x80 || std::strchr(",]}#", c) != nullptr; };
        copy(std::ranges::find_if(rest_, ends_it) - rest_.begin());
    }

    /// Bug 4.
    void check_follows(char next) {
        if (next == ' ' || next == '\t' || static_cast<unsigned char>(next) >= 0x80) return;
        const bool starts_key = std::isalnum(next) != 0 || std::string_view("_-\"'").find(next) != std::string::npos;
        const bool doubles_bracket = next == '[' && open_ == "[" && copied_.ends_with('[');
        if (last_ == '[' && open_.starts_with('[') && !starts_key && !doubles_bracket)
            refuse(line(), "a table's name is missing after the bracket");
        if (next == '}' && open_.ends_with('[') && (last_ == '[' || last_ == ','))
            refuse(line(), "a value is missing before '}}'");
        if (next != '#' && next != '\r' && next != '\n') last_ = next;
    }

    /// Bugs 1 and 2.
    void copy_ascii(char next) {
        if (next == '.' || (next == '[' && open_.empty())) ++tables_;
        if (next == '.') ++dots_;
        if (next == '=' || next == '\n') dots_ = 0;
        if ((next == ',' || next == '}' || next == '\n') && open_.ends_with('=')) open_.pop_back();
        if ((next == ']' || next == '}') && !open_.empty()) open_.pop_back();
        if (next == '[' || next == '{' || next == '=') open_ += next;

        if (std::max(dots_, open_.size() / 2) > max_file_nesting)
            refuse(line(), "it is nested more than {} deep", max_file_nesting);
        if (tables_ > max_file_tables) refuse(line(), "it has more than {} tables", max_file_tables);
        copy(1);
    }

    /// Bug 3, outside strings. toml++ itself skips a byte-order mark.
    void copy_non_ascii() {
        if (const auto [code, bytes] = first_code_point(rest_); bytes > 0 && code != 0xfeff)
            refuse(line(), "the character U+{:04X} is not ASCII, so it may stand only within straight quotes", code);
        copy(1);
    }

    void copy_string(char quote) {
        const bool is_multi_line = rest_.starts_with(std::string(3, quote));
        const std::string delimiter(is_multi_line ? 3 : 1, quote);
        const std::size_t start = copied_.size();
        copy(delimiter.size());
        while (!rest_.starts_with(delimiter)) {
            if (rest_.empty() || (!is_multi_line && rest_.front() == '\n')) {
                copied_.resize(start);
                refuse(line(), "a closing quote is missing");
            }
            if (quote == '"' && rest_.front() == '\\')
                copy_escape();
            else
                copy(1);
        }
        // Up to two quotes of a multi-line string's text may touch its delimiter.
        copy(is_multi_line ? std::min<std::size_t>(rest_.find_first_not_of(quote), 5) : 1);
    }

    /// Bug 3, inside strings. The character is replaced by its escape sequence.
    void copy_escape() {
        const std::size_t after = rest_.find_first_not_of(" \t\r\n", 1);
        const auto [code, bytes] = after < rest_.size() ? first_code_point(rest_.substr(after)) : CodePoint{};
        if (bytes < 2) return copy(2);
        if (after == 1) refuse(line(), R"(a backslash starts an escape; write \\ for the character itself)");
        copy(after);
        copied_ += fmt::format("\\U{:08X}", code);
        rest_.remove_prefix(bytes);
    }

    std::string_view rest_;
    std::string copied_;
    std::string open_;        ///< The open brackets, and the `=` of each value that has not ended.
    char last_ = 0;           ///< The first character of the last token.
    std::size_t dots_ = 0;    ///< In the current key.
    std::size_t tables_ = 0;  ///< Headers, and dots in keys.
};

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
/// Nor does it say how to mend bare carriage returns.
void refuse_common_mistake(const std::string& text, unsigned line_number) {
    std::istringstream lines(text);
    std::string line;
    for (unsigned number = 1; number <= line_number; ++number) std::getline(lines, line);
    if (const std::size_t at = line.find('\r'); at != std::string::npos && at + 1 < line.size())
        refuse(line_number, "a line ends in a bare carriage return; save the file with LF or CRLF line ends");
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
    // toml++ checks this too, but names the line before when the bad byte starts a line.
    for (std::size_t at = 0, bytes = 0; at < text.size(); at += bytes) {
        bytes =
            static_cast<unsigned char>(text[at]) < 0x80 ? 1 : first_code_point(std::string_view(text).substr(at)).bytes;
        if (bytes == 0)
            refuse(1 + static_cast<unsigned>(std::ranges::count(text.substr(0, at), '\n')),
                   "it is not UTF-8; save it as UTF-8");
    }
    try {
        std::size_t values = 0;
        return to_file_node(toml::parse(TomlGuard(text).run()), 0, values);
    } catch (const toml::parse_error& error) {
        refuse_common_mistake(text, error.source().begin.line);
        refuse(error.source().begin.line, "{}", error.description());
    }
}

}  // namespace sheaf::detail
