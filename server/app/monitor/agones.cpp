#include "agones.hpp"

#include <charconv>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <thread>

namespace sheaf::program {
namespace {

constexpr std::chrono::milliseconds health_interval{1000};
constexpr std::chrono::milliseconds retry_interval{200};
constexpr std::chrono::milliseconds shutdown_patience{2000};

std::uint16_t sidecar_port() {
    const char* const variable = std::getenv("AGONES_SDK_HTTP_PORT");
    if (variable == nullptr) throw std::invalid_argument("--agones needs AGONES_SDK_HTTP_PORT, which Agones sets");
    const std::string_view text = variable;
    std::uint16_t port = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), port);
    if (error == std::errc() && end == text.data() + text.size() && port != 0) return port;
    throw std::invalid_argument("AGONES_SDK_HTTP_PORT is \"" + std::string(text) + "\", not a port from 1 to 65535");
}

}  // namespace

AgonesReporter::AgonesReporter(const Vitals& vitals)
    : vitals_(vitals),
      port_(sidecar_port()),
      sidecar_(port_),
      life_(std::async(std::launch::async, [this] { report_life(); })) {}

AgonesReporter::~AgonesReporter() {
    {
        const std::scoped_lock lock(mutex_);
        has_ended_ = true;
    }
    ended_.notify_one();
    await(life_, Clock::now());
    // A server that could not start is left for Agones to restart.
    if (!vitals_.time_since_tick()) return;
    const Clock::time_point deadline = Clock::now() + shutdown_patience;
    await(std::async(std::launch::async, [&] { report_end(deadline); }), deadline);
}

void AgonesReporter::report_life() {
    // Never again once accepted: that would offer an allocated server to another match.
    bool is_ready = false;
    bool has_published_key = false;
    while (rest(is_ready ? health_interval : retry_interval)) {
        if (!vitals_.is_ticking()) continue;
        if (!is_ready) {
            // The key goes first, since whoever allocates this server needs it to make join tokens.
            has_published_key = has_published_key || publish_key();
            is_ready = has_published_key && send("POST", "/ready");
            if (!is_ready) continue;
            log_.info("the sidecar knows that this server is ready");
        }
        send("POST", "/health");
    }
}

void AgonesReporter::report_end(Clock::time_point deadline) {
    while (const std::optional<std::string> failure = sidecar_.send_json("POST", "/shutdown", "{}")) {
        if (Clock::now() + retry_interval >= deadline) return log_.warn("gave up posting /shutdown: " + *failure);
        std::this_thread::sleep_for(retry_interval);
    }
}

bool AgonesReporter::publish_key() {
    // Agones puts `agones.dev/sdk-` before the name. A label could not hold 64 digits.
    return send("PUT", "/metadata/annotation", R"({"key":"sheaf-public-key","value":")" + vitals_.public_key() + "\"}");
}

bool AgonesReporter::send(const std::string& method, const std::string& path, const std::string& body) {
    const std::optional<std::string> failure = sidecar_.send_json(method, path, body);
    const bool was_cut_short = !rest({});
    if (failure && !is_failing_ && !was_cut_short) {
        log_.warn("cannot send " + path + " to port " + std::to_string(port_) + ", and will keep trying: " + *failure);
    }
    is_failing_ = failure.has_value();
    return !failure;
}

bool AgonesReporter::rest(Clock::duration time) {
    std::unique_lock lock(mutex_);
    return !ended_.wait_for(lock, time, [&] { return has_ended_; });
}

void AgonesReporter::await(const std::future<void>& task, Clock::time_point deadline) {
    // Repeated, since an interruption between two requests does nothing.
    while (task.wait_until(deadline) != std::future_status::ready) {
        sidecar_.interrupt();
        deadline = Clock::now() + std::chrono::milliseconds(20);
    }
}

}  // namespace sheaf::program
