#pragma once

#include "authority/interest.hpp"
#include "authority/link.hpp"
#include "reliable/call_rates.hpp"
#include "wire/server_call_codec.hpp"

namespace sheaf::detail {

/// Reads a client's packets, and runs the calls in them that the client may make.
class IncomingCalls {
public:
    IncomingCalls(const Engine& engine, PackageMap& package_map, const Interest& interest, TraceSink* trace,
                  std::size_t calls_per_second = limits::calls_per_second)
        : engine_(engine),
          package_map_(package_map),
          interest_(interest),
          trace_(trace),
          calls_per_second_(calls_per_second) {}

    void receive(Link& link, std::span<const std::uint8_t> packet, std::uint64_t tick, NetTime now);
    void set_trace(TraceSink* trace) { trace_ = trace; }
    void ignore_from_now_on() { is_ignoring_ = true; }

private:
    struct WholeCall {
        BitString bits;
        BitView piece{};  ///< While tracing, its place in this packet, unless it came earlier or in several pieces.
    };

    struct Caller {
        std::uint32_t connection_id = 0;
        RateLimit rate{0, 0};
    };

    RateLimit& rate_of(const Link& link);
    static void take_piece(Link& link, const CallPiece& piece, std::vector<WholeCall>& whole_calls);
    /// Reports a piece now, unless it is all of `completed`, which reports it when it runs.
    void report_piece(const TracedPacket& packet, const CallPiece& piece, BitView bits, WholeCall* completed) const;
    void run(Link& link, const WholeCall& whole, const TracedPacket& packet) const;
    /// Null if the client may make the call.
    const char* why_refused(const Link& link, const Object& target, const Rpc& rpc) const;
    /// Only ever looks up: a client can create nothing.
    Object* find(const ObjectName& name) const;
    /// What a `Ref` argument is to name. An object that the client cannot see is as one that does not exist.
    NetGuid guid_for_argument(const ObjectName& name, const Link& link) const;

    const Engine& engine_;
    PackageMap& package_map_;
    const Interest& interest_;
    TraceSink* trace_;
    std::size_t calls_per_second_;
    std::vector<Caller> callers_;  ///< By link index.
    bool is_ignoring_ = false;
};

}  // namespace sheaf::detail
