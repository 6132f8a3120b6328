#include "content/toml_guard.hpp"

#include "content/file_node.hpp"
#include "content/nearest_name.hpp"

#include <algorithm>
#include <bit>

namespace sheaf::detail {
namespace {

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_key_character(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '-';
}

bool is_quote(char c) {
    return c == '"' || c == '\'';
}

bool is_ascii(char c) {
    return static_cast<unsigned char>(c) < 0x80U;
}

struct Utf8Character {
    std::uint32_t code = 0;
    std::size_t bytes = 0;  ///< Zero if the text does not begin with valid UTF-8.
};

/// The first character of text that does not begin with ASCII.
Utf8Character first_character(std::string_view text) {
    const auto byte = [&](std::size_t index) { return static_cast<unsigned char>(text[index]); };
    const auto bytes = static_cast<std::size_t>(std::countl_one(byte(0)));
    if (bytes < 2 || bytes > 4 || bytes > text.size()) return {};
    std::uint32_t code = byte(0) & (0x7fU >> bytes);
    for (std::size_t i = 1; i < bytes; ++i) {
        if (std::countl_one(byte(i)) != 1) return {};
        code = (code << 6U) | (byte(i) & 0x3fU);
    }
    const bool is_shortest = code >= (bytes == 2 ? 0x80U : bytes == 3 ? 0x800U : 0x10000U);
    const bool is_surrogate = code >= 0xd800 && code < 0xe000;
    return {code, is_shortest && !is_surrogate && code <= 0x10ffff ? bytes : 0};
}

/// toml++ checks this too, but a block at a time, so it names the wrong line.
void check_utf8(std::string_view text) {
    for (unsigned line = 1; !text.empty();) {
        const std::size_t bytes = is_ascii(text.front()) ? 1 : first_character(text).bytes;
        if (bytes == 0) refuse(line, "it is not UTF-8; save it as UTF-8");
        if (text.front() == '\n') ++line;
        text.remove_prefix(bytes);
    }
}

/// Follows TOML's brackets, keys and strings. It need only agree with the parser up to the parser's first error.
class TomlGuard {
public:
    explicit TomlGuard(std::string_view text) : rest_(text), uncopied_(text) {}

    std::string run() {
        while (!rest_.empty()) {
            step();
            if (depth_ > max_file_nesting) refuse(line_, "it is nested more than {} deep", max_file_nesting);
            if (tables_ > max_file_tables) refuse(line_, "it has more than {} tables", max_file_tables);
            if (values_ > max_file_values) refuse(line_, "it has more than {} values", max_file_values);
        }
        return safe_.append(uncopied_);
    }

private:
    enum class Want : std::uint8_t { key, header, value, separator };
    struct Bracket {
        bool is_table;
        std::size_t depth;
    };

    char peek() const { return rest_.empty() ? '\n' : rest_.front(); }
    bool skip(std::string_view text) {
        if (!rest_.starts_with(text)) return false;
        rest_.remove_prefix(text.size());
        return true;
    }
    std::string_view take_until(std::string_view stops) {
        const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
        rest_.remove_prefix(taken.size());
        return taken;
    }
    void skip_any(std::string_view characters) {
        rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(characters)));
    }

    void step() {
        const char c = peek();
        if (c == ' ' || c == '\t') return skip_any(" \t");
        if (c == '#') return static_cast<void>(take_until("\r\n"));
        if (skip("\n") || skip("\r\n")) return end_line();
        if (c == '\r') refuse(line_, "a line ends in a bare carriage return; save the file with LF or CRLF line ends");
        if (!is_ascii(c)) {
            refuse(line_, "the character U+{:04X} is not ASCII, so it may stand only within straight quotes",
                   first_character(rest_).code);
        }
        if (want_ == Want::value) return value();
        if (is_quote(c)) return string();
        rest_.remove_prefix(1);
        punctuation(c);
    }

    void end_line() {
        if (want_ == Want::value && brackets_.empty()) refuse(line_, "a value is missing after the equals sign");
        ++line_;
        if (!brackets_.empty()) return;
        want_ = Want::key;
        depth_ = header_depth_ + 1;
    }

    void punctuation(char c) {
        if (c == '[' && want_ == Want::key && brackets_.empty()) {
            header();
        } else if (c == '.' && want_ != Want::separator) {
            ++depth_;
            ++tables_;
        } else if (c == '=' && want_ == Want::key) {
            want_ = Want::value;
        } else if (c == ']' && want_ == Want::header) {
            header_depth_ = depth_;
            want_ = Want::separator;
        } else if (c == ',' && !brackets_.empty()) {
            start_item();
        } else if ((c == ']' || c == '}') && !brackets_.empty()) {
            brackets_.pop_back();
            want_ = Want::separator;
        }
    }

    void header() {
        skip("[");
        skip_any(" \t");
        if (!is_key_character(peek()) && !is_quote(peek()) && is_ascii(peek())) {
            refuse(line_, "a table's name is missing after the bracket");
        }
        want_ = Want::header;
        depth_ = 1;
        ++tables_;
    }

    void start_item() {
        want_ = brackets_.back().is_table ? Want::key : Want::value;
        depth_ = brackets_.back().depth + 1;
    }

    void value() {
        const char c = peek();
        want_ = Want::separator;
        if (c == ']' && !brackets_.empty() && !brackets_.back().is_table) return;
        ++values_;
        if (is_quote(c)) return string();
        if (!skip("[") && !skip("{")) return bare_value(take_until(" \t\r\n,]}#"));
        brackets_.push_back({c == '{', depth_});
        start_item();
    }

    void bare_value(std::string_view word) const {
        if (word.empty()) refuse(line_, "a value is missing before '{}'", peek());
        const std::string_view body = word.substr(word.front() == '+' || word.front() == '-' ? 1 : 0);
        if (word == "true" || word == "false" || body == "inf" || body == "nan") return;

        bool is_number = !body.empty() && is_digit(body.front());
        for (std::size_t i = 1; is_number && i < body.size(); ++i) {
            const bool is_sign = body[i] == '+' || body[i] == '-';
            is_number =
                is_sign ? body[i - 1] == 'e' || body[i - 1] == 'E' : is_key_character(body[i]) || body[i] == '.';
        }
        if (is_number) return;
        for (const char* boolean : {"true", "false"}) {
            if (is_slip_of(word, boolean)) refuse(line_, "{} is not a value; did you mean {}?", excerpt(word), boolean);
        }
        refuse(line_, "{} is not a value; put text in quotes, and write a number as in -0.5", excerpt(word));
    }

    void string() {
        const std::string quote(1, peek());
        const std::string triple(3, peek());
        const unsigned first_line = line_;
        const bool is_long = skip(triple);
        if (!is_long) skip(quote);
        while (!skip(is_long ? triple : quote)) {
            if (rest_.empty() || (!is_long && peek() == '\n')) refuse(first_line, "a closing quote is missing");
            if (quote == "\"" && skip("\\")) {
                escape();
            } else if (quote == "\"" && is_long && !is_ascii(peek())) {
                replace_by_escape();
            } else {
                if (peek() == '\n') ++line_;
                rest_.remove_prefix(1);
            }
        }
        // Up to two quotes of the text may touch the closing three.
        if (is_long && skip(quote)) skip(quote);
    }

    void escape() {
        if (!is_ascii(peek())) refuse(line_, R"(a backslash starts an escape; write \\ for the character itself)");
        if (!skip("\\")) skip("\"");
    }

    /// In a long string toml++ asks of each character whether it is a space, which is undefined for some, as U+3001.
    void replace_by_escape() {
        const Utf8Character character = first_character(rest_);
        safe_.append(uncopied_.substr(0, uncopied_.size() - rest_.size()));
        safe_ += fmt::format("\\U{:08X}", character.code);
        rest_.remove_prefix(character.bytes);
        uncopied_ = rest_;
    }

    std::string_view rest_;
    std::string_view uncopied_;
    std::string safe_;
    std::vector<Bracket> brackets_;
    Want want_ = Want::key;
    unsigned line_ = 1;
    std::size_t header_depth_ = 0;
    std::size_t depth_ = 1;
    std::size_t tables_ = 0;
    std::size_t values_ = 0;
};

}  // namespace

std::string guard_toml(std::string_view text) {
    check_utf8(text);
    return TomlGuard(text).run();
}

}  // namespace sheaf::detail
