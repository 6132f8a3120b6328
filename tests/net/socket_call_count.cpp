#include "socket_call_count.hpp"

#include <dlfcn.h>
#include <sys/socket.h>

#include <atomic>

namespace socket_call_count {
namespace {

struct Counts {
    std::atomic<std::size_t> sends = 0;
    std::atomic<std::size_t> receives = 0;
};

Counts& counts() {
    static Counts all;
    return all;
}

template <class Function>
Function* real(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

SocketCalls socket_calls_so_far() {
    return {counts().sends, counts().receives};
}

// The libraries' calls bind to these, because a program's definitions come before the C library's.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): its own names are reserved ones
extern "C" ssize_t sendmsg(int socket, const msghdr* message, int flags) {
    static auto* const next = real<decltype(::sendmsg)>("sendmsg");
    ++counts().sends;
    return next(socket, message, flags);
}

extern "C" int sendmmsg(int socket, mmsghdr* messages, unsigned count, int flags) {
    static auto* const next = real<decltype(::sendmmsg)>("sendmmsg");
    ++counts().sends;
    return next(socket, messages, count, flags);
}

extern "C" ssize_t recvmsg(int socket, msghdr* message, int flags) {
    static auto* const next = real<decltype(::recvmsg)>("recvmsg");
    ++counts().receives;
    return next(socket, message, flags);
}

extern "C" int recvmmsg(int socket, mmsghdr* messages, unsigned count, int flags, timespec* timeout) {
    static auto* const next = real<decltype(::recvmmsg)>("recvmmsg");
    ++counts().receives;
    return next(socket, messages, count, flags, timeout);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace socket_call_count
