#include "oracle/request_check.hpp"

#include <algorithm>
#include <ostream>

namespace sim {
namespace {

/// Among the pending calls, the answer to request n has this number plus n.
constexpr std::uint32_t first_answer = 1U << 31U;

}  // namespace

void RequestCheck::blame(std::uint32_t number, const std::string& fault) {
    const Request& request = requests_[number];
    verdict_.blame(5, request.client,
                   "made request " + std::to_string(number) + " of tick " + std::to_string(request.made_at) + " on " +
                       name_of(request.object) + ", " + fault);
}

std::uint32_t RequestCheck::made(std::size_t client, Id object) {
    unanswered_.push_back(next_number());
    requests_.push_back({client, object, verdict_.tick});
    return unanswered_.back();
}

void RequestCheck::expect_answer(std::uint32_t number) {
    const Request& request = requests_[number];
    pending_calls_.called(verdict_.tick, first_answer + number, {request.actor, request.object, true}, serving_,
                          only(request.client));
}

void RequestCheck::arrived(std::uint32_t number, std::size_t caller, Id object, const Scene& scene) {
    if (number >= requests_.size() || requests_[number].client != caller || requests_[number].object != object)
        return verdict_.blame(5, caller,
                              "had the server take a request on " + name_of(object) + ", where it made none");
    serving_ = scene.actor();
    requests_[number].actor = serving_.id();
    expect_answer(number);
    history_.record_moment(verdict_.tick, scene);
}

void RequestCheck::ran(std::uint32_t number, std::span<const Id> changed) {
    if (number >= requests_.size()) return;
    Request& request = requests_[number];
    if (request.ran_at) return blame(number, "whose handler ran twice");
    if (request.actor == 0) return blame(number, "whose handler ran without its validator");
    if (request.answer && request.answer->kind != Answer::Kind::cut_off)
        blame(number, "whose handler ran after the answer \"" + request.answer->text + "\"");
    request.ran_at = verdict_.tick;
    for (const Id actor : changed) request.changed.push_back({actor});
    // The answer is queued behind the calls that the handler made.
    expect_answer(number);
}

void RequestCheck::end_tick(Clients in_world) {
    for (const std::uint32_t number : unanswered_) {
        if (requests_[number].ran_at != verdict_.tick) continue;
        for (TieCheck::Member& member : requests_[number].changed)
            member.viewers = ties_.steady_viewers(member.actor, in_world);
    }
}

void RequestCheck::answered(std::uint32_t number, const Answer& answer, std::span<const ActorFacts> world) {
    using enum Answer::Kind;
    Request& request = requests_.at(number);
    if (std::exchange(request.answer, answer)) return blame(number, "which was answered twice");
    std::erase(unanswered_, number);
    if (answer.kind == cut_off) return void(++verdict_.evidence.requests_cut_off);
    pending_calls_.ran(verdict_.tick, first_answer + number, request.actor, request.client);

    if (answer.kind != result) {
        ++verdict_.evidence.requests_refused;
        if (request.ran_at) blame(number, "which ran, and was answered \"" + answer.text + "\"");
        if (answer.kind == unseen && history_.was_seen_since(request.made_at, request.object, request.client, 0))
            blame(number, "which it has seen ever since, and was answered \"" + answer.text + "\"");
        return;
    }
    ++verdict_.evidence.results;
    if (!request.ran_at || answer.number != number)
        return blame(number, "and got a result that its handler never gave");
    for (const TieCheck::Member& member : request.changed) {
        const std::string lag =
            ties_.find_lag(request.client, member, *request.ran_at, world, TieCheck::When::after_update);
        if (!lag.empty())
            blame(number, "which ran in tick " + std::to_string(*request.ran_at) + "; at its answer it " + lag);
    }
}

void RequestCheck::check_all_answered(std::size_t client) {
    for (const std::uint32_t number : unanswered_) {
        if (requests_[number].client == client) return blame(number, "which was never answered");
    }
}

bool RequestCheck::concerns(Id actor) const {
    return std::ranges::any_of(unanswered_, [&](std::uint32_t number) {
        return requests_[number].actor == 0 && history_.actor_of(requests_[number].object) == actor;
    });
}

void RequestCheck::write(std::ostream& out) const {
    for (std::size_t number = 0; number < requests_.size(); ++number) {
        const Request& request = requests_[number];
        out << "request " << number << " of tick " << request.made_at << " on " << name_of(request.object) << " from "
            << request.client << (request.ran_at ? "; ran in tick " + std::to_string(*request.ran_at) : "; did not run")
            << (request.answer ? "; answered " + request.answer->text : "; not answered") << '\n';
    }
}

}  // namespace sim
