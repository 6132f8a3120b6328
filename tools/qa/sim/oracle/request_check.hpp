#pragma once

#include "oracle/tie_check.hpp"

#include <iosfwd>
#include <span>
#include <vector>

namespace sim {

/// What a client was told of its request.
struct Answer {
    enum class Kind : std::uint8_t {
        result,    ///< What the handler returned, be it a value or an error.
        unseen,    ///< The server says that its object is gone or hidden.
        cut_off,   ///< The client's connection has ended, so the handler may or may not have run.
        declined,  ///< Any other error. It says that the handler has not run.
    };

    Kind kind = Kind::result;
    /// Of a result: the request that the handler made it for.
    std::uint32_t number = 0;
    std::string text{};
};

/// Promise 5 for requests: each has exactly one answer, which tells the truth and follows the state that the handler
/// changed, and its handler runs at most once.
class RequestCheck {
public:
    RequestCheck(History& history, PendingCalls& pending_calls, const TieCheck& ties, Verdict& verdict)
        : history_(history), pending_calls_(pending_calls), ties_(ties), verdict_(verdict) {}

    std::uint32_t next_number() const { return static_cast<std::uint32_t>(requests_.size()); }
    /// Returns the request's number.
    std::uint32_t made(std::size_t client, Id object);
    /// Its validator runs. From here on its answer is a reliable call on the scene's actor.
    void arrived(std::uint32_t number, std::size_t caller, Id object, const Scene& scene);
    /// Its handler has returned, having changed these actors.
    void ran(std::uint32_t number, std::span<const Id> changed);
    /// As for `TieCheck`.
    void end_tick(Clients in_world);
    /// `world` is the client's at that moment.
    void answered(std::uint32_t number, const Answer& answer, std::span<const ActorFacts> world);
    /// The client has settled, or is disconnected.
    void check_all_answered(std::size_t client);

    /// The object on which the request's answer was a call. Nothing unless the request has arrived.
    std::optional<Id> carrier_of(std::uint32_t number) const {
        return requests_.at(number).actor != 0 ? std::optional(requests_[number].object) : std::nullopt;
    }
    /// Whether a request on something in `actor` may be on its way.
    bool concerns(Id actor) const;
    /// A line for each request.
    void write(std::ostream& out) const;

private:
    struct Request {
        std::size_t client = 0;
        Id object = 0;
        Tick made_at = 0;
        Id actor = 0;  ///< The one that held its object when it arrived.
        std::optional<Tick> ran_at{};
        std::vector<TieCheck::Member> changed{};
        std::optional<Answer> answer{};
    };

    void blame(std::uint32_t number, const std::string& fault);
    void expect_answer(std::uint32_t number);

    History& history_;
    PendingCalls& pending_calls_;
    const TieCheck& ties_;
    Verdict& verdict_;
    std::vector<Request> requests_;
    std::vector<std::uint32_t> unanswered_;
    ActorFacts serving_;  ///< The actor of the last request that arrived, as it was then.
};

}  // namespace sim
