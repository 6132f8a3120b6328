#pragma once

#include <sheaf/core/base/profile.hpp>
#include <sheaf/core/base/result.hpp>
#include <sheaf/core/base/time.hpp>
#include <sheaf/server/export.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf {
class Server;
}

namespace sheaf::detail {

class TraceBuffer;

/// How much is kept for `--inspect` and `why`, unless the user says otherwise.
inline constexpr Seconds usual_trace_buffer{180};

/// Answers one question, in lines that are safe to print. It is called on a thread other than the tick's.
using WhyTask = std::function<Result<std::string>(const TraceBuffer&)>;
/// Reads the words that follow `why` on the console.
using WhyParser = std::function<Result<WhyTask>(std::string_view question)>;

struct ManagerTimes {
    std::uint64_t ticks = 0;  ///< Those that were measured. It falls only when the console resets the profile.
    std::vector<ProfileEntry> entries{};  ///< Their `sent_bits` mean nothing.
};

/// What the server's program needs of a `Server`, beyond its public functions.
struct SHEAF_SERVER_API ServerAccess {
    /// Gives the console its `why`. The analysis is among the tools, which this library does not link.
    static void set_why_parser(Server& server, WhyParser parser);
    /// Has the time of each Manager measured, whether or not the console's profile is on, and without changing that
    /// one's figures. Call it between ticks.
    static void watch_times(Server& server, bool is_watched);
    [[nodiscard]] static ManagerTimes times(const Server& server);
};

}  // namespace sheaf::detail
