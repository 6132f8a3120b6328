#include "content/toml_guard.hpp"

#include "content/file_node.hpp"

#include <sheaf/core/detail/utf8.hpp>

#include <algorithm>

namespace sheaf::detail {
namespace {

/// Copies a document, and looks only at the punctuation outside its strings and comments.
class TomlGuard {
public:
    explicit TomlGuard(std::string_view text) : rest_(text) {}

    std::string run() {
        while (!rest_.empty()) {
            const char next = rest_.front();
            if (next == '#')
                copy(rest_.find('\n'));
            else if (next == '"' || next == '\'')
                copy_string(next);
            else if (static_cast<unsigned char>(next) >= 0x80)
                copy_non_ascii();
            else
                copy_ascii(next);
        }
        return std::move(copied_);
    }

private:
    unsigned line() const { return static_cast<unsigned>(1 + std::ranges::count(copied_, '\n')); }

    void copy(std::size_t bytes) {
        copied_ += rest_.substr(0, bytes);
        rest_.remove_prefix(std::min(bytes, rest_.size()));
    }

    /// Bugs 1 and 2.
    void copy_ascii(char next) {
        if (next == '.') ++dots_;
        if (next == '[' || next == '{') ++brackets_;
        if ((next == ']' || next == '}') && brackets_ > 0) --brackets_;
        if (next == '=') tables_ += dots_;
        if (next == ']' && !is_in_value_) tables_ += dots_ + (brackets_ == 0 ? 1 : 0);
        if (next == '=' || (next == '\n' && brackets_ == 0)) is_in_value_ = next == '=';
        if (next == '=' || next == ']' || next == ',' || next == '\n') dots_ = 0;

        if (std::max(dots_, brackets_) > max_file_nesting)
            refuse(line(), "it is nested more than {} deep", max_file_nesting);
        if (tables_ > max_file_tables) refuse(line(), "it has more than {} tables", max_file_tables);
        copy(1);
    }

    /// Bug 3, outside strings. toml++ itself skips a byte-order mark and refuses invalid UTF-8.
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
    std::size_t dots_ = 0;      ///< In the current key or number.
    std::size_t brackets_ = 0;  ///< Open ones, of either kind.
    std::size_t tables_ = 0;    ///< Headers, and dots in keys.
    bool is_in_value_ = false;  ///< From a top-level `=` to the end of its value's last line.
};

}  // namespace

std::string guard_toml(std::string_view text) {
    return TomlGuard(text).run();
}

}  // namespace sheaf::detail
