#pragma once

#include "authority/interest.hpp"
#include "authority/link.hpp"
#include "wire/server_call_codec.hpp"

namespace sheaf::detail {

/// Reads a client's packets, and runs the calls in them that the client may make.
class IncomingCalls {
public:
    IncomingCalls(const Engine& engine, PackageMap& package_map, const Interest& interest, TraceSink* trace)
        : engine_(engine), package_map_(package_map), interest_(interest), trace_(trace) {}

    void receive(Link& link, std::span<const std::uint8_t> packet, std::uint64_t tick, NetTime now);
    void ignore_from_now_on() { is_ignoring_ = true; }

private:
    static void take_piece(Link& link, const CallPiece& piece, std::vector<BitString>& whole_calls);
    void run(Link& link, BitView bits, TracedBunch traced) const;
    /// Null if the client may make the call.
    const char* why_refused(const Link& link, const Object& target, const Rpc& rpc) const;
    /// Only ever looks up: a client can create nothing.
    Object* find(const ObjectName& name) const;

    const Engine& engine_;
    PackageMap& package_map_;
    const Interest& interest_;
    TraceSink* trace_;
    bool is_ignoring_ = false;
};

}  // namespace sheaf::detail
