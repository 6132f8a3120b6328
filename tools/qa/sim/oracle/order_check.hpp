#pragma once

#include "oracle/history.hpp"
#include "oracle/verdict.hpp"

#include <span>
#include <vector>

namespace sim {

/// The order of the callbacks that one update runs within one actor. Its subobjects end and begin in the server's
/// order, ahead of notifications and calls, except that an object's calls run before its end.
class OrderCheck {
public:
    OrderCheck(const History& history, Verdict& verdict) : history_(history), verdict_(verdict) {}

    /// `is_called` if the server may still be sending calls for the callback's object.
    void heard(std::size_t client, const Callback& callback, const ActorFacts& view, bool is_called);
    /// An answer is a call on its object, and holds up its end like one, though the game hears it only afterwards.
    void answered(std::size_t client, Id object);
    /// The last call that was heard may have come with an earlier update.
    void note_late_call() { has_stray_call_ = true; }
    /// Judges the callbacks that have been heard since the last update.
    void end_update();

private:
    struct Step {
        Id actor = 0;
        Id object = 0;
        Id outer = 0;
        Hook hook = Hook::other;
        bool is_listed = false;
        bool is_plain = false;
        bool is_called = false;
        Collections collections = Collections::exact;
    };
    using Steps = std::span<const Step>;

    /// Whether two begins are in order, whatever their places on the server.
    static bool may_follow(const Step& first, const Step& second);
    /// Whether the object that ends, or what goes with it, runs a call among `steps`.
    static bool has_calls(Steps steps, const Step& end);
    void check_server_order(Steps steps);
    /// `notification` and `call` are the last that came before the begin, or null.
    void check_begin(Steps steps, const Step& step, const Step* notification, const Step* call);
    void check_around_calls(Steps steps);

    const History& history_;
    Verdict& verdict_;
    std::vector<Step> steps_;
    /// Whether an object that has moved, and is no longer listed, runs a call in this update. That call keeps its place
    /// among those of the actor in which it was made, which need not be the one in which the client has the object. A
    /// call that has waited for the view time counts as one too.
    bool has_stray_call_ = false;
    std::size_t client_ = 0;
    std::uint64_t update_ = 0;
};

}  // namespace sim
