#pragma once

#include "catch.hpp"
#include "child.hpp"
#include "tcp.hpp"
#include "temp_folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include <array>
#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <thread>

namespace operation {

using namespace process;

inline const Words game{"--module", DUEL_MODULE};
/// Its clock changes on every tick.
inline const Words tower = game + Words{"--level", "tower"};

/// Gives whether `condition` came to hold. The limit is only for a test that fails.
inline bool eventually(const std::function<bool()>& condition) {
    const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > limit) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return true;
}

inline std::size_t occurrences(std::string_view text, std::string_view part) {
    std::size_t count = 0;
    for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
    return count;
}

inline std::string read_file(const std::string& file) {
    std::ostringstream content;
    content << std::ifstream(file).rdbuf();
    return content.str();
}

inline void check_refuses(const std::string& program, const Words& arguments, int code, const std::string& cause) {
    Child child(program, game + Words{"--port", "0", "--ticks", "1"} + arguments);
    CAPTURE(arguments);
    CHECK(child.wait() == code);
    CHECK_THAT(child.err(), ContainsSubstring(cause));
    CHECK(occurrences(child.err(), "\n") == 1);
    CHECK(child.out().empty());
}

struct Trace {
    std::string text;
    bool is_whole = false;
};

/// Fails the test for a compressed one that is damaged, and not only cut short.
inline Trace read_trace(const std::string& file) {
    const std::string bytes = read_file(file);
    if (!file.ends_with(".zst")) return {bytes, bytes.ends_with("}\n")};
    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    Trace trace;
    std::array<char, 4096> buffer{};
    for (ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};;) {
        ZSTD_outBuffer out{buffer.data(), buffer.size(), 0};
        const std::size_t left = ZSTD_decompressStream(context.get(), &out, &in);
        if (ZSTD_isError(left) != 0) FAIL(ZSTD_getErrorName(left));
        trace.text.append(buffer.data(), out.pos);
        trace.is_whole = left == 0;
        if (in.pos == in.size && (trace.is_whole || out.pos < out.size)) return trace;
    }
}

/// A server with `--metrics`.
class WatchedServer : public ServerChild {
public:
    explicit WatchedServer(const Words& arguments)
        : ServerChild(arguments + Words{"--metrics", "127.0.0.1:0"}),
          port(static_cast<std::uint16_t>(std::stoi(wait_for("metrics on 127.0.0.1:")))) {
        REQUIRE(eventually([&] { return health() == 200; }));
    }

    std::string ask(std::string_view request) const {
        const Tcp tcp = Tcp::connect(port);
        tcp.send(request);
        return tcp.receive();
    }
    std::string get(const std::string& path) const { return ask("GET " + path + " HTTP/1.1\r\nHost: sheaf\r\n\r\n"); }
    int health() const { return std::stoi(get("/health").substr(std::string_view("HTTP/1.1 ").size())); }

    /// Each series by its name and labels, without `sheaf_`.
    std::map<std::string, double> scrape() const {
        std::map<std::string, double> series;
        std::istringstream lines(get("/metrics"));
        for (std::string line; std::getline(lines, line);) {
            const std::size_t space = line.rfind(' ');
            if (line.starts_with("sheaf_")) series[line.substr(6, space - 6)] = std::stod(line.substr(space));
        }
        return series;
    }
    bool reaches(const std::string& name, double least) const {
        return eventually([&] { return scrape().at(name) >= least; });
    }

    std::uint16_t port;
};

/// Stalls a server's ticks until `end`, by having it open a pipe that nobody reads yet.
class Stall {
public:
    explicit Stall(const Child& server) {
        REQUIRE(mkfifo(folder_.path("pipe").c_str(), 0600) == 0);
        server.type("trace to " + folder_.path("pipe") + "\n");
    }
    ~Stall() { close(reader_); }

    void end() { reader_ = open(folder_.path("pipe").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC); }

private:
    support::TempFolder folder_;
    int reader_ = -1;
};

}  // namespace operation
