#pragma once

#include <sheaf/core/object/object.hpp>

#include <deque>
#include <functional>
#include <map>

namespace sheaf::detail {

/// The calls and ends of play that wait until their actor is drawn as of their tick. Each actor's keep their order.
class ViewTimeQueue {
public:
    /// `head` is the actor or subsystem whose channel has brought the event. Past a bound, all run at once.
    void add(const Object& head, const Object& target, double tick, std::size_t bytes, std::function<void()> run);

    [[nodiscard]] bool empty() const { return waiting_.empty(); }
    [[nodiscard]] bool has_any(const Object& head) const;
    /// Whether an event is for the object, or for one inside it.
    [[nodiscard]] bool has_any_inside(const Object& object) const;

    void run_due();
    /// These two run them whatever the view, since their objects are about to go.
    void run_all_of(const Object& head);
    void run_all();

private:
    struct Event {
        AnchorPtr target;
        double tick = 0;
        std::size_t bytes = 0;
        std::function<void()> run;
    };
    struct Waiting {
        AnchorPtr head;
        std::deque<Event> events;
    };

    void run_events(std::uint64_t serial, bool only_due);

    std::map<std::uint64_t, Waiting> waiting_;  ///< By the serial of the head.
    std::size_t count_ = 0;
    std::size_t bytes_ = 0;
};

}  // namespace sheaf::detail
