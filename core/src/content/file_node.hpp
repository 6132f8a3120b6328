#pragma once

#include <sheaf/core/base/result.hpp>

#include <fmt/format.h>

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail {

/// A value in a level or feature file, with its line number.
struct FileNode {
    enum class Kind : std::uint8_t { boolean, integer, real, text, list, table };

    Kind kind = Kind::table;
    unsigned line = 0;
    std::string key{};         ///< Its name in the table that holds it.
    bool is_key = false;       ///< It is the text of a table key, which may also be read as an integer.
    std::int64_t integer = 0;  ///< Also a boolean, as 0 or 1.
    double real = 0;
    std::string text{};
    std::vector<FileNode> items{};  ///< A table's are sorted by key.

    /// Null unless this is a table with that key.
    const FileNode* find(std::string_view item_key) const;
    /// How a message refers to it, as in `the text "abc"`.
    std::string description() const;

    // These throw `FileError` if the value is missing or of another kind.
    const std::string& as_text() const;
    /// The text under that key. `what` names this table, as in `an actor`.
    const FileNode& required_text(std::string_view item_key, std::string_view what) const;
    /// The tables under `[[item_key]]`. Empty if there are none.
    const std::vector<FileNode>& tables(std::string_view item_key) const;
};

/// A mistake in a file. The function that opened the file catches it and returns an `Error`.
struct FileError : std::runtime_error {
    FileError(unsigned at_line, const std::string& cause) : std::runtime_error(cause), line(at_line) {}

    unsigned line;  ///< Zero if it concerns the whole file.
};

inline constexpr std::string_view out_of_memory = "there is not enough memory to read it";

template <class... Args>
[[noreturn]] void refuse(unsigned line, fmt::format_string<Args...> format, Args&&... args) {
    throw FileError(line, fmt::format(format, std::forward<Args>(args)...));
}

/// `file:line: message`, as one printable line.
std::string located(const std::filesystem::path& file, unsigned line, std::string_view message);

/// `text` in quotes, printable, and cut short if it is long.
std::string excerpt(std::string_view text);

/// Reads a TOML file, within the limits in docs/levels.md. Throws `FileError`.
FileNode read_toml_file(const std::filesystem::path& file);

/// Whether it can name a placed actor or a row: it is not empty or too long, and has no slash or control character.
[[nodiscard]] bool is_plain_name(std::string_view name);

/// Throws `FileError` unless the file has a format number that this version reads.
void check_format(const FileNode& root);
/// The same, and unless it has only these keys.
void check_top_level(const FileNode& root, const std::vector<std::string>& keys);

}  // namespace sheaf::detail
