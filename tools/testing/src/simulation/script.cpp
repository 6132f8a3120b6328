#include "simulation/script.hpp"

#include <sheaf/core/base/log.hpp>

#include <algorithm>
#include <array>
#include <cassert>
#include <charconv>

namespace sheaf::detail::simulation {
namespace {

/// A sentence, with a blank for each member of a step: `%p` player, `%c` count, `%l` link, `%n` name, `%m` a name that
/// arguments follow, `%a` arguments, `%t` target.
struct Sentence {
    ScriptStep::Kind kind;
    std::string_view pattern;
    bool is_bot = false;

    [[nodiscard]] bool has(std::string_view blank) const { return pattern.find(blank) != std::string_view::npos; }
};

/// A step is spelled with the first that fits it.
constexpr std::array<Sentence, 20> sentences{{
    {ScriptStep::Kind::wait, "1 tick passes"},
    {ScriptStep::Kind::wait, "%c ticks pass"},
    {ScriptStep::Kind::join, "%p joins"},
    {ScriptStep::Kind::join, "%p joins over a link with %l"},
    {ScriptStep::Kind::join, "%p joins as a bot", true},
    {ScriptStep::Kind::join, "%p joins as a bot over a link with %l", true},
    {ScriptStep::Kind::leave, "%p leaves"},
    {ScriptStep::Kind::cut, "%p loses the connection"},
    {ScriptStep::Kind::restore, "%p can reconnect"},
    {ScriptStep::Kind::lose_to_client, "%p misses the next packet from the server"},
    {ScriptStep::Kind::lose_to_client, "%p misses the next %c packets from the server"},
    {ScriptStep::Kind::lose_to_server, "the server misses the next packet from %p"},
    {ScriptStep::Kind::lose_to_server, "the server misses the next %c packets from %p"},
    {ScriptStep::Kind::call, "%p calls %m%a on %t"},
    {ScriptStep::Kind::input, "%p holds the input %m%a on %t"},
    {ScriptStep::Kind::travel, "the server travels to %n"},
    {ScriptStep::Kind::activate, "the server activates %n"},
    {ScriptStep::Kind::deactivate, "the server deactivates %n"},
    {ScriptStep::Kind::compare, "the clients catch up, and are compared with the server"},
    {ScriptStep::Kind::repeat, "all that happens again and again, and those who left return under new names"},
}};

constexpr std::size_t longest_count = 10'000'000;

std::string fill_blank(char blank, const ScriptStep& step) {
    switch (blank) {
        case 'p': return step.player;
        case 'c': return std::to_string(step.count);
        case 'l': return step.link;
        case 'a': return spell(step.arguments);
        case 't': return spell(Term{Term::Kind::object, step.target});
        default: return step.name;
    }
}

bool take_until(std::string_view& text, std::size_t end, std::string& taken) {
    taken = text.substr(0, end);
    text.remove_prefix(taken.size());
    return !taken.empty();
}

bool take_blank(char blank, std::string_view& text, ScriptStep& step) {
    if (blank == 'p') return take_until(text, text.find(' '), step.player);
    if (blank == 'm') return take_until(text, text.find('('), step.name);
    if (blank == 'n' || blank == 'l') return take_until(text, text.size(), blank == 'n' ? step.name : step.link);
    if (blank == 'c') {
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), step.count);
        text.remove_prefix(static_cast<std::size_t>(end - text.data()));
        return error == std::errc() && step.count <= longest_count;
    }
    std::optional<Term> term = take_term(text);
    if (!term || term->kind != (blank == 'a' ? Term::Kind::tuple : Term::Kind::object)) return false;
    if (blank == 'a')
        step.arguments = std::move(*term);
    else
        step.target = std::move(term->content);
    return true;
}

std::optional<ScriptStep> match_sentence(const Sentence& sentence, std::string_view text) {
    ScriptStep step{.kind = sentence.kind, .is_bot = sentence.is_bot};
    for (std::size_t i = 0; i < sentence.pattern.size(); ++i) {
        if (sentence.pattern[i] == '%') {
            if (!take_blank(sentence.pattern[++i], text, step)) return std::nullopt;
        } else {
            if (!text.starts_with(sentence.pattern[i])) return std::nullopt;
            text.remove_prefix(1);
        }
    }
    return text.empty() ? std::optional(step) : std::nullopt;
}

}  // namespace

std::string spell(const ScriptStep& step) {
    const auto* sentence =
        std::find_if(sentences.data(), sentences.data() + sentences.size(), [&](const Sentence& each) {
            return each.kind == step.kind && each.is_bot == step.is_bot && each.has("%l") == !step.link.empty() &&
                   (step.count == 1 || each.has("%c"));
        });
    assert(sentence != sentences.data() + sentences.size());
    std::string text;
    for (std::size_t i = 0; i < sentence->pattern.size(); ++i) {
        const char next = sentence->pattern[i];
        text += next == '%' ? fill_blank(sentence->pattern[++i], step) : std::string(1, next);
    }
    return text;
}

std::vector<std::string> spell(const Script& script) {
    std::vector<std::string> lines;
    lines.reserve(script.size());
    for (const ScriptStep& step : script) lines.push_back(spell(step));
    return lines;
}

Result<ScriptStep> parse_step(std::string_view sentence) {
    for (const Sentence& each : sentences) {
        if (std::optional<ScriptStep> step = match_sentence(each, sentence)) return std::move(*step);
    }
    return Error{"this is not a step that the simulator knows: " + printable(sentence.substr(0, 200))};
}

Script with_waits_joined(const Script& script) {
    Script joined;
    for (const ScriptStep& step : script) {
        if (step.kind == ScriptStep::Kind::wait && !joined.empty() && joined.back().kind == ScriptStep::Kind::wait)
            joined.back().count += step.count;
        else
            joined.push_back(step);
    }
    return joined;
}

}  // namespace sheaf::detail::simulation
