#include "why/inquiry.hpp"

#include <sheaf/core/base/log.hpp>
#include <sheaf/observers/json.hpp>

#include <fmt/format.h>

#include <utility>

namespace sheaf::trace {
namespace {

Value text_or_null(const std::string& text) {
    return text.empty() ? Value{} : Value{text};
}

Value explanation_json(const Explanation& found) {
    Value::List life;
    for (const Moment& moment : found.timeline.moments())
        life.push_back({Value::Record{{"tick", {moment.tick}}, {"text", {moment.text}}}});
    Value::List notes;
    for (const std::string& note : found.verdict.notes) notes.push_back({note});
    Value::Record answer{{"path", {found.path}},
                         {"guid", {found.guid.value}},
                         {"class", {found.class_name}},
                         {"property", text_or_null(found.property)},
                         {"rpc", text_or_null(found.rpc)},
                         {"client", {found.client}},
                         {"conn", {std::uint64_t{found.connection}}},
                         {"has", found.verdict.has ? Value{*found.verdict.has} : Value{}},
                         {"cause", {found.verdict.cause}},
                         {"verdict", {found.verdict.text}}};
    answer.push_back({"life", {std::move(life)}});
    answer.push_back({"notes", {std::move(notes)}});
    return {std::move(answer)};
}

std::string explanation_heading(const Explanation& found, const Terminal& terminal) {
    if (found.path.empty())
        return terminal.tinted(Tint::bold, printable(found.class_name)) +
               printable(" (predicted spawns) for " + found.client);
    const std::string member = found.property + found.rpc;
    const std::string guid = found.guid ? fmt::format("#{}, ", found.guid.value) : "";
    return terminal.tinted(Tint::bold, printable(found.path + (member.empty() ? "" : "." + member))) +
           printable(fmt::format(" ({}{}) for {}", guid, found.class_name, found.client));
}

}  // namespace

void print_explanation(const Explanation& explanation, bool as_json, Terminal& terminal) {
    if (as_json) return terminal.print(detail::to_json(explanation_json(explanation)));
    terminal.print(explanation_heading(explanation, terminal));
    for (const Moment& moment : explanation.timeline.moments())
        terminal.print(terminal.tinted(Tint::faint, fmt::format("  tick {:<5} ", moment.tick)) +
                       printable(moment.text));
    const Verdict& verdict = explanation.verdict;
    for (const std::string& note : verdict.notes)
        terminal.print(terminal.tinted(Tint::faint, "  note       ") + printable(note));
    const Tint known = verdict.has == true && verdict.cause != "threw" ? Tint::green : Tint::red;
    terminal.print(terminal.tinted(verdict.has ? known : Tint::yellow, printable(verdict.text)));
}

}  // namespace sheaf::trace
