#pragma once

#include <cstddef>

namespace socket_call_count {

/// How often this program's libraries have called the C library to send and to receive.
struct SocketCalls {
    std::size_t sends = 0;
    std::size_t receives = 0;
};

SocketCalls socket_calls_so_far();

}  // namespace socket_call_count
