#pragma once

#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/observers/trace_writer.hpp>
#include <sheaf/testing/detail/memory_network.hpp>
#include <sheaf/testing/match.hpp>

#include <algorithm>
#include <array>
#include <exception>

namespace sheaf::detail {

/// One side's log and trace.
struct SideRecords {
    std::vector<std::string> log;
    TraceWriter trace{TraceHeader{}};

    LogSink log_sink() {
        return [this](LogLevel level, std::string_view message) {
            constexpr std::array names{"debug: ", "info: ", "warning: ", "error: "};
            log.push_back(names.at(static_cast<std::size_t>(level)) + std::string(message));
        };
    }
    bool has_logged(std::string_view text) const {
        return std::ranges::any_of(log, [&](const std::string& line) { return line.find(text) != std::string::npos; });
    }
};

struct MatchLink {
    LinkSpec to_client;
    LinkSpec to_server;
};

struct MatchParts {
    testing::MatchOptions options;
    MemoryNetwork network{};
    std::vector<MatchLink> links{};  ///< As the network numbers them.
    std::uint64_t steps = 0;
    SideRecords records{};
    std::unique_ptr<Server> server{};
    std::vector<std::unique_ptr<testing::MatchClient>> clients{};

    /// Throws the first exception that a side's gameplay has thrown since the last call, and forgets the other sides'.
    void rethrow_reported() const {
        std::exception_ptr first;
        const auto collect = [&](Engine& engine) {
            try {
                detail::rethrow_reported(engine);
            } catch (...) {
                if (!first) first = std::current_exception();
            }
        };
        collect(server->engine());
        for (const auto& each : clients) collect(each->engine());
        if (first) std::rethrow_exception(first);
    }
    std::function<NetTime()> clock() {
        return [this] { return NetTime(static_cast<double>(steps) / options.tick_rate); };
    }
    /// Side 0 is the server. Each side's links get seeds that are unlikely to collide with another side's or match's.
    std::uint64_t link_seed(std::size_t side) const {
        return hash_text(std::to_string(options.seed) + "/" + std::to_string(side));
    }
};

struct MatchClientParts {
    MatchParts* match = nullptr;
    std::size_t index = 0;                         ///< As the network numbers it.
    std::optional<testing::PacketLane> to_client;  ///< Each is made when it is first asked for.
    std::optional<testing::PacketLane> to_server;
    SideRecords records;
    std::unique_ptr<Client> client;
    ScopedSubscription on_state_changed;
    Ref<Connection> connection;
    bool has_joined = false;
    bool is_cut = false;
    bool was_ever_cut = false;
    bool has_dead_link = false;  ///< From a cut until the client reconnects.
};

}  // namespace sheaf::detail
