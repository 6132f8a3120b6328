#include "simulation/shrinker.hpp"

#include "simulation/object_names.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <set>
#include <utility>

namespace sheaf::detail::simulation {
namespace {

void add_shorter_lists(const Term& list, std::vector<Term>& simpler) {
    simpler.push_back({list.kind, {}, list.name, {}});
    if (list.items.size() == 1) return;
    const auto middle = list.items.begin() + static_cast<std::ptrdiff_t>(list.items.size() / 2);
    simpler.push_back({list.kind, {}, list.name, {list.items.begin(), middle}});
    simpler.push_back({list.kind, {}, list.name, {middle, list.items.end()}});
}

/// What could stand in a term's place, simplest first. Each is shorter or plainer, so shrinking ends. Those of another
/// type do not fit the call, and so never fail in the same way.
std::vector<Term> simpler_terms(const Term& term) {
    std::vector<Term> simpler;
    const auto add = [&](Term::Kind kind, std::string content) {
        simpler.push_back({kind, std::move(content), term.name});
    };
    const std::string& content = term.content;
    if (term.kind != Term::Kind::word || content != "none") add(Term::Kind::word, "none");
    if (term.kind == Term::Kind::object || (term.kind == Term::Kind::word && content == "destroyed")) {
        add(Term::Kind::word, "null");
        if (term.kind == Term::Kind::object) add(Term::Kind::word, "destroyed");
        if (without_number(content) != content) add(term.kind, std::string(without_number(content)));
    } else if (term.kind == Term::Kind::text) {
        if (!content.empty()) add(term.kind, "");
        if (content.size() > 1) add(term.kind, "a");
        if (content.size() > 3) add(term.kind, content.substr(0, content.size() / 2));
    } else if (term.kind == Term::Kind::word && content == "true") {
        add(term.kind, "false");
    } else if (term.kind == Term::Kind::word && content != "false" && content != "none" && content != "null") {
        for (const char* plain : {"0", "1", "-1", "100"}) {
            if (content == plain) break;
            if (content.size() >= std::string_view(plain).size()) add(term.kind, plain);
        }
    } else if (term.kind == Term::Kind::list && !term.items.empty()) {
        add_shorter_lists(term, simpler);
    }
    return simpler;
}

/// The step with one thing about it simplified, in each way but for its arguments.
Script simpler_steps(const ScriptStep& step) {
    Script simpler;
    if (step.is_bot) simpler.emplace_back(step).is_bot = false;
    if (!step.link.empty()) simpler.emplace_back(step).link.clear();
    for (std::size_t begin = 0, comma = step.link.find(','); comma != std::string::npos;
         begin = comma + 1, comma = step.link.find(',', begin)) {
        simpler.emplace_back(step).link.erase(begin, comma - begin + 1);
    }
    if (const std::size_t comma = step.link.rfind(','); comma != std::string::npos)
        simpler.emplace_back(step).link.resize(comma);
    if (step.count > 1) simpler.emplace_back(step).count = 1;
    if (step.count > 3) simpler.emplace_back(step).count = step.count / 2;
    if (step.count > 8) simpler.emplace_back(step).count = step.count * 3 / 4;
    if (without_number(step.target) != step.target) simpler.emplace_back(step).target = without_number(step.target);
    return simpler;
}

void rename_holders(Term& term, const std::map<std::string, std::string>& names) {
    if (term.kind == Term::Kind::object) term.content = with_holder_renamed(term.content, names);
    for (Term& item : term.items) rename_holders(item, names);
}

class Shrinker {
public:
    Shrinker(Script script, const std::function<bool(const Script&)>& still_fails, Seconds time_limit)
        : best_(std::move(script)), still_fails_(still_fails), deadline_(Clock::now() + time_limit) {}

    Shrunk run() && {
        for (Script before; before != best_ && has_time();) {
            before = best_;
            remove_whole_kinds();
            // The waits stay at first, so that the other steps keep their times.
            remove_chunks([](const ScriptStep& step) { return step.kind != ScriptStep::Kind::wait; });
            remove_chunks([](const ScriptStep& /*step*/) { return true; });
            replace_calls_by_waits();
            for (std::size_t i = 0; i < best_.size(); ++i) simplify_step(i);
        }
        rotate_to_first_join();
        rename_players();
        return {std::move(best_), !has_time()};
    }

private:
    using Clock = std::chrono::steady_clock;
    using Filter = std::function<bool(const ScriptStep&)>;

    [[nodiscard]] bool has_time() const { return Clock::now() < deadline_; }

    /// Keeps the candidate if it still fails.
    bool attempt(const Script& candidate) {
        Script joined = with_waits_joined(candidate);
        if (joined == best_ || !has_time() || !tried_.insert(spell(joined)).second || !still_fails_(joined))
            return false;
        best_ = std::move(joined);
        return true;
    }

    void attempt_without(const Filter& is_removed) {
        Script candidate = best_;
        std::erase_if(candidate, is_removed);
        attempt(candidate);
    }

    /// Most of a match has nothing to do with its failure, and these few tries remove most of that.
    void remove_whole_kinds() {
        Script perfect = best_;
        for (ScriptStep& step : perfect) step.link.clear();
        attempt(perfect);

        std::set<ScriptStep::Kind> kinds;
        std::set<std::string> players;
        std::set<std::string> calls;
        for (const ScriptStep& step : best_) {
            kinds.insert(step.kind);
            if (!step.player.empty()) players.insert(step.player);
            if (step.kind == ScriptStep::Kind::call) calls.insert(step.name);
        }
        for (const ScriptStep::Kind kind : kinds)
            attempt_without([&](const ScriptStep& step) { return step.kind == kind; });
        for (const std::string& player : players)
            attempt_without([&](const ScriptStep& step) { return step.player == player; });
        for (const std::string& call : calls)
            attempt_without([&](const ScriptStep& step) { return step.name == call; });
    }

    /// Delta debugging: it tries without each half of the steps that `counts`, then each quarter, down to single ones.
    void remove_chunks(const Filter& counts) {
        const auto total = [&] { return static_cast<std::size_t>(std::ranges::count_if(best_, counts)); };
        for (std::size_t size = total(); size > 0 && has_time(); size = size == 1 ? 0 : (size + 1) / 2) {
            for (std::size_t begin = 0; begin < total() && has_time();) {
                Script candidate;
                std::size_t index = 0;
                for (const ScriptStep& step : best_) {
                    const bool is_counted = counts(step);
                    if (!is_counted || index < begin || index >= begin + size) candidate.push_back(step);
                    index += is_counted ? 1 : 0;
                }
                if (!attempt(candidate)) begin += size;
            }
        }
    }

    /// A call may matter only for the time that it waits for its object.
    void replace_calls_by_waits() {
        constexpr std::size_t usual_wait = 30;
        for (std::size_t i = 0; i < best_.size(); ++i) {
            if (best_[i].target.empty()) continue;
            Script candidate = best_;
            candidate[i] = {.kind = ScriptStep::Kind::wait, .count = usual_wait};
            attempt(candidate);
        }
    }

    /// Steps that repeat may have been cut anywhere in their cycle, and read better from a join on.
    void rotate_to_first_join() {
        if (best_.empty() || best_.back().kind != ScriptStep::Kind::repeat) return;
        Script rotated = best_;
        const auto first_join = std::ranges::find(rotated, ScriptStep::Kind::join, &ScriptStep::kind);
        if (first_join == rotated.end()) return;
        std::rotate(rotated.begin(), first_join, rotated.end() - 1);
        attempt(rotated);
    }

    /// The players who are left get the first names, in their order of appearance.
    void rename_players() {
        std::map<std::string, std::string> names;
        for (const ScriptStep& step : best_) {
            if (!step.player.empty() && !names.contains(step.player) && names.size() < player_names.size())
                names.emplace(step.player, player_names.at(names.size()));
        }
        Script renamed = best_;
        for (ScriptStep& step : renamed) {
            if (names.contains(step.player)) step.player = names.at(step.player);
            step.target = with_holder_renamed(step.target, names);
            rename_holders(step.arguments, names);
        }
        attempt(renamed);
    }

    void simplify_step(std::size_t index) {
        const auto attempt_step = [&](const ScriptStep& step) {
            Script candidate = best_;
            candidate[index] = step;
            return attempt(candidate);
        };
        while (std::ranges::any_of(simpler_steps(best_[index]), attempt_step)) continue;
        ScriptStep step = best_[index];
        for (Term& argument : step.arguments.items) simplify_term(argument, [&] { return attempt_step(step); });
    }

    /// `attempt_change` tries the step that `term` is part of.
    void simplify_term(Term& term, const std::function<bool()>& attempt_change) {
        const auto attempt_term = [&](const Term& simpler) {
            Term before = std::exchange(term, simpler);
            if (attempt_change()) return true;
            term = std::move(before);
            return false;
        };
        while (has_time() && std::ranges::any_of(simpler_terms(term), attempt_term)) continue;
        for (Term& item : term.items) simplify_term(item, attempt_change);
    }

    Script best_;
    const std::function<bool(const Script&)>& still_fails_;
    std::chrono::time_point<Clock, Seconds> deadline_;
    std::set<std::vector<std::string>> tried_;
};

}  // namespace

Shrunk shrink(const Script& script, const std::function<bool(const Script&)>& still_fails, Seconds time_limit) {
    return Shrinker(with_waits_joined(script), still_fails, time_limit).run();
}

}  // namespace sheaf::detail::simulation
