#include "run/socket_tally.hpp"

#include <dlfcn.h>
#include <sys/socket.h>

namespace sheaf::bench {
namespace {

Traffic& tally() {
    static Traffic traffic;
    return traffic;
}

template <class Function>
Function* library_function(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

ssize_t count_one(Flow& flow, ssize_t bytes) {
    if (bytes >= 0) flow = {flow.datagrams + 1, flow.bytes + bytes};
    return bytes;
}

int count_batch(Flow& flow, const mmsghdr* messages, int count) {
    for (int i = 0; i < count; ++i) count_one(flow, messages[i].msg_len);
    return count;
}

}  // namespace

Traffic socket_traffic() {
    return tally();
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
