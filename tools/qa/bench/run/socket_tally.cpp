#include "run/socket_tally.hpp"

#include <dlfcn.h>
#include <sys/socket.h>

#include <atomic>

namespace sheaf::bench {
namespace {

/// A `Flow` that several threads add to.
struct FlowTally {
    std::atomic<std::uint64_t> datagrams = 0;
    std::atomic<std::uint64_t> bytes = 0;

    void add(const Flow& flow) {
        datagrams.fetch_add(flow.datagrams, std::memory_order_relaxed);
        bytes.fetch_add(flow.bytes, std::memory_order_relaxed);
    }
    Flow read() const { return {datagrams, bytes}; }
};

struct TrafficTally {
    FlowTally sent;
    FlowTally received;
};

TrafficTally& tally() {
    static TrafficTally traffic;
    return traffic;
}

template <class Function>
Function* library_function(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

ssize_t count_one(FlowTally& flow, ssize_t bytes) {
    if (bytes >= 0) flow.add({1, static_cast<std::uint64_t>(bytes)});
    return bytes;
}

int count_batch(FlowTally& flow, const mmsghdr* messages, int count) {
    Flow batch;
    for (int i = 0; i < count; ++i) batch = {batch.datagrams + 1, batch.bytes + messages[i].msg_len};
    flow.add(batch);
    return count;
}

}  // namespace

Traffic socket_traffic() {
    return {tally().sent.read(), tally().received.read()};
}

// The libraries' calls bind to these, because a program's definitions come before the C library's.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): its own names are reserved ones
extern "C" ssize_t sendmsg(int socket, const msghdr* message, int flags) {
    static auto* const next = library_function<decltype(::sendmsg)>("sendmsg");
    return count_one(tally().sent, next(socket, message, flags));
}

extern "C" ssize_t recvmsg(int socket, msghdr* message, int flags) {
    static auto* const next = library_function<decltype(::recvmsg)>("recvmsg");
    return count_one(tally().received, next(socket, message, flags));
}

extern "C" int sendmmsg(int socket, mmsghdr* messages, unsigned count, int flags) {
    static auto* const next = library_function<decltype(::sendmmsg)>("sendmmsg");
    return count_batch(tally().sent, messages, next(socket, messages, count, flags));
}

extern "C" int recvmmsg(int socket, mmsghdr* messages, unsigned count, int flags, timespec* timeout) {
    static auto* const next = library_function<decltype(::recvmmsg)>("recvmmsg");
    return count_batch(tally().received, messages, next(socket, messages, count, flags, timeout));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace sheaf::bench
