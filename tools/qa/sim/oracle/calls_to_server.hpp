#pragma once

#include "oracle/history.hpp"
#include "oracle/verdict.hpp"

#include <iosfwd>
#include <vector>

namespace sim {

/// Promise 5 for the clients' calls: a reliable one that was queued runs once and in order, unless the server had a
/// reason to refuse it at some moment between the call and its turn.
class CallsToServer {
public:
    CallsToServer(const History& history, Verdict& verdict) : history_(history), verdict_(verdict) {}

    /// The number that the next call will have, if it is queued.
    std::uint32_t next_number() const { return static_cast<std::uint32_t>(calls_.size()); }
    void called(const CallFacts& facts);
    /// `audience` is that of the object's actor at this moment.
    void ran(std::size_t caller, const Callback& callback, Audience audience);
    /// The server may refuse all that is still to arrive from this client.
    void excuse(std::size_t client) { clients_.at(client).is_excused = true; }
    /// Nothing more will arrive from this client.
    void expect_no_more(std::size_t client);
    /// Judges the calls that have missed their turn. The history must be up to date.
    void judge();

    /// Whether a call on `actor`, or about it, may be on its way.
    bool concerns(Id actor) const;
    /// A line for each call.
    void write(std::ostream& out) const;

private:
    struct Call : CallFacts {
        Tick tick = 0;
        std::size_t position = 0;  ///< Among the reliable calls of its client.
        bool has_run = false;
    };
    struct Caller {
        std::vector<std::uint32_t> reliable;
        std::size_t next = 0;
        bool is_excused = false;
    };

    std::string name_of_call(std::uint32_t number) const;

    const History& history_;
    Verdict& verdict_;
    std::vector<Call> calls_;
    std::array<Caller, max_clients> clients_{};
    std::vector<std::uint32_t> missed_;
    /// Those that ran with a null reference in place of the one that was passed.
    std::vector<std::uint32_t> blanked_;
};

}  // namespace sim
