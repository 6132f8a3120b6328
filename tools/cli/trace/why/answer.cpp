#include "why/answer.hpp"

#include "read/filter.hpp"
#include "why/inquiry.hpp"

#include <sheaf/core/base/log.hpp>

#include <optional>
#include <vector>

namespace sheaf::trace {
namespace {

constexpr std::string_view why_usage = "as in: why PATH[.NAME] --client NAME [--at TICK] [--json]";

Error why_mistake(const std::string& mistake) {
    return {printable(mistake + "; ask " + std::string(why_usage))};
}

/// Nothing if a quote is left open.
std::optional<std::vector<std::string>> split_query(std::string_view line) {
    std::vector<std::string> words;
    bool is_quoted = false;
    bool is_in_word = false;
    for (const char letter : line) {
        if (!is_quoted && (letter == ' ' || letter == '\t')) {
            is_in_word = false;
            continue;
        }
        if (!is_in_word) words.emplace_back();
        is_in_word = true;
        if (letter == '"')
            is_quoted = !is_quoted;
        else
            words.back() += letter;
    }
    return is_quoted ? std::nullopt : std::optional(words);
}

Result<> take_option(WhyQuery& query, const std::string& name, const std::string& value) {
    if (name == "--client") {
        query.client = value;
        return {};
    }
    query.last_tick = parse_natural(value).value_or(0);
    if (query.last_tick == 0) return why_mistake("--at takes a whole number from 1 up, not '" + value + "'");
    return {};
}

}  // namespace

Result<WhyQuery> parse_why_query(std::string_view line) {
    const std::optional<std::vector<std::string>> words = split_query(line);
    if (!words) return why_mistake("a quote is not closed");
    WhyQuery query;
    for (std::size_t i = 0; i < words->size(); ++i) {
        const std::string& word = (*words)[i];
        const std::string name = word.substr(0, word.find('='));
        if (name == "--client" || name == "--at") {
            if (name == word && ++i == words->size()) return why_mistake(name + " needs a value");
            const Result<> taken = take_option(query, name, name == word ? (*words)[i] : word.substr(name.size() + 1));
            if (!taken) return Error{taken.error()};
        } else if (word == "--json") {
            query.json = true;
        } else if (word.starts_with("--") || !query.subject.empty()) {
            return why_mistake("'" + word + "' is not expected");
        } else {
            query.subject = word;
        }
    }
    if (query.subject.empty()) return why_mistake("name an object");
    return query;
}

Result<std::string> answer_why(std::string_view server_trace, const WhyQuery& query) {
    std::string complaints;
    Terminal reading = Terminal::recording(complaints);
    ExitCode code = ExitCode::success;
    const TraceSource trace = TraceText{server_trace};
    const Result<Explanation> explanation = explain({&trace, 1}, query, reading, code);
    if (!explanation) {
        // What is wrong with the trace is the first cause.
        return Error{
            printable(code != ExitCode::success ? complaints.substr(0, complaints.find('\n')) : explanation.error())};
    }
    std::string text;
    Terminal printing = Terminal::recording(text);
    print_explanation(*explanation, query.json, printing);
    if (text.ends_with('\n')) text.pop_back();
    return text;
}

}  // namespace sheaf::trace
