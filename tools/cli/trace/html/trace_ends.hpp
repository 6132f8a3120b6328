#pragma once

#include "diff/side.hpp"
#include "html/page_text.hpp"
#include "read/filter.hpp"
#include "read/record.hpp"

#include <cstdint>
#include <map>
#include <set>
#include <vector>

namespace sheaf::trace {

/// One trace's end of each of its connections, as `diff` pairs them. It tells the page what repaired each lost packet.
class TraceEnds {
public:
    /// It keeps the bunches of these ticks, and of a few seconds after them, in which their repairs are sent.
    explicit TraceEnds(TickRange ticks) : ticks_(ticks) {}

    /// It needs the record's layouts.
    void take(Record record);
    /// Whether the trace had every record, as its reader says at the end.
    void set_whole(bool is_whole);

    [[nodiscard]] bool is_server() const { return is_server_; }
    /// An empty side if the trace lacks the connection.
    [[nodiscard]] const Side& on(std::uint32_t connection) const;
    /// The side of the first connection that the trace named, which for a client is its own.
    [[nodiscard]] const Side& first() const { return on(first_connection_); }

    /// Writes a `repair` record for each packet that this trace's writer sent in vain. Where none of `peers` has the
    /// other end of a connection, the acks tell what arrived. A later call repeats only what was not yet repaired.
    void write_repairs(const std::vector<TraceEnds*>& peers, const PageSink& page);
    /// For a trace that has no end: drops the packets that no later `write_repairs` needs.
    void forget_settled();

private:
    struct End {
        Side side;
        std::set<std::uint64_t> unrepaired;  ///< Lost packets whose story may go on.
        std::uint64_t last_judged = 0;       ///< The highest packet that is acked or lost.
    };

    void write_repairs(End& end, Side& receiver, const PageSink& page) const;

    TickRange ticks_;
    std::map<std::uint32_t, End> ends_;
    Side absent_;
    std::uint32_t first_connection_ = 0;
    bool is_server_ = false;
};

}  // namespace sheaf::trace
