#include "simulation/term.hpp"

#include <sheaf/replication/limits.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

namespace sheaf::detail::simulation {
namespace {

/// The brackets of each kind of group, in the order of `Term::Kind`.
constexpr std::string_view group_openers = "({[";
constexpr std::string_view group_closers = ")}]";
constexpr std::size_t longest_spelled_out_run = 12;

std::string enclose(std::string_view content, char opener, char closer) {
    std::string spelled(1, opener);
    for (const char c : content) {
        if (c == closer || c == '\\') spelled += '\\';
        spelled += c >= ' ' && c <= '~' ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
    }
    return spelled + closer;
}

bool is_word_character(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.' || c == '+' || c == '-';
}

bool take_character(std::string_view& text, char expected) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
    if (!text.starts_with(expected)) return false;
    text.remove_prefix(1);
    return true;
}

std::string take_word(std::string_view& text) {
    std::string word(text.begin(), std::ranges::find_if_not(text, is_word_character));
    text.remove_prefix(word.size());
    return word;
}

std::optional<std::string> take_enclosed(std::string_view& text, char closer) {
    std::string content;
    for (; !text.empty() && text.front() != closer; text.remove_prefix(1)) {
        unsigned char byte = 0;
        if (text.starts_with("\\x") && text.size() >= 4) {
            if (std::from_chars(text.data() + 2, text.data() + 4, byte, 16).ptr != text.data() + 4) return std::nullopt;
            content += static_cast<char>(byte);
            text.remove_prefix(3);
            continue;
        }
        if (text.front() == '\\' && text.size() > 1) text.remove_prefix(1);
        content += text.front();
    }
    return take_character(text, closer) ? std::optional(content) : std::nullopt;
}

std::optional<Term> take_text(std::string_view& text) {
    const std::optional<std::string> content = take_enclosed(text, '"');
    if (!content) return std::nullopt;
    if (!text.starts_with('*')) return Term{Term::Kind::text, *content};
    std::size_t count = 0;
    const auto [end, error] = std::from_chars(text.data() + 1, text.data() + text.size(), count);
    if (error != std::errc() || content->size() != 1 || count > limits::client_to_server_call_bytes)
        return std::nullopt;
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return Term{Term::Kind::text, std::string(count, content->front())};
}

std::optional<Term> take_nested_term(std::string_view& text, std::size_t depth) {
    if (take_character(text, '"')) return take_text(text);
    if (take_character(text, '<')) {
        const std::optional<std::string> label = take_enclosed(text, '>');
        return label ? std::optional(Term{Term::Kind::object, *label}) : std::nullopt;
    }
    if (text.empty() || depth > limits::value_depth) return std::nullopt;
    const std::size_t bracket = group_openers.find(text.front());
    if (bracket == std::string_view::npos) {
        std::string word = take_word(text);
        if (word.empty()) return std::nullopt;
        if (!text.starts_with(':')) return Term{Term::Kind::word, std::move(word)};
        text.remove_prefix(1);
        std::optional<Term> member = take_nested_term(text, depth + 1);
        if (member) member->name = std::move(word);
        return member;
    }
    text.remove_prefix(1);
    Term group{static_cast<Term::Kind>(static_cast<std::size_t>(Term::Kind::tuple) + bracket)};
    while (!take_character(text, group_closers[bracket])) {
        if (!group.items.empty() && !take_character(text, ',')) return std::nullopt;
        std::optional<Term> item = take_nested_term(text, depth + 1);
        if (!item) return std::nullopt;
        group.items.push_back(std::move(*item));
    }
    return group;
}

std::string spell_content(const Term& term) {
    const std::string& content = term.content;
    if (term.kind == Term::Kind::word) return content;
    if (term.kind == Term::Kind::object) return enclose(content, '<', '>');
    if (term.kind == Term::Kind::text) {
        if (content.size() <= longest_spelled_out_run || content.find_first_not_of(content[0]) != std::string::npos)
            return enclose(content, '"', '"');
        return fmt::format("{}*{}", enclose(content.substr(0, 1), '"', '"'), content.size());
    }
    const std::size_t bracket = static_cast<std::size_t>(term.kind) - static_cast<std::size_t>(Term::Kind::tuple);
    std::string items;
    for (const Term& item : term.items) items += (items.empty() ? "" : ", ") + spell(item);
    return group_openers[bracket] + items + group_closers[bracket];
}

}  // namespace

std::string spell(const Term& term) {
    const bool has_name = !term.name.empty() && std::ranges::all_of(term.name, is_word_character);
    return (has_name ? term.name + ": " : "") + spell_content(term);
}

std::optional<Term> take_term(std::string_view& text) {
    return take_nested_term(text, 0);
}

}  // namespace sheaf::detail::simulation
