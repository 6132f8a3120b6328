#include "agones.hpp"

#include <sheaf/core/base/result.hpp>

#include <charconv>
#include <cstdlib>
#include <thread>

namespace sheaf::program {
namespace {

constexpr std::chrono::milliseconds health_interval{1000};
constexpr std::chrono::milliseconds retry_interval{200};
constexpr std::chrono::milliseconds shutdown_timeout{2000};

std::uint16_t sidecar_port() {
    const char* const variable = std::getenv("AGONES_SDK_HTTP_PORT");
    if (variable == nullptr) throw std::invalid_argument("--agones needs AGONES_SDK_HTTP_PORT, which Agones sets");
    const std::string_view text = variable;
    std::uint16_t port = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), port);
    if (error == std::errc() && end == text.data() + text.size() && port != 0) return port;
    throw std::invalid_argument("AGONES_SDK_HTTP_PORT is \"" + std::string(text) + "\", not a port from 1 to 65535");
}

Result<void> result_of(const httplib::Result& response) {
    if (!response)
        return Error{response.error() == httplib::Error::Connection ? "nothing listens there" : "it does not answer"};
    if (response->status / 100 != 2) return Error{"it answers with status " + std::to_string(response->status)};
    return {};
}

}  // namespace

AgonesReporter::AgonesReporter(const ServerStatus& status)
    : status_(status), port_(sidecar_port()), sidecar_("127.0.0.1", port_) {
    // `Client::stop` cannot cancel a connect, so that time-out is short.
    sidecar_.set_connection_timeout(std::chrono::milliseconds(500));
    sidecar_.set_read_timeout(std::chrono::seconds(2));
    sidecar_.set_write_timeout(std::chrono::seconds(2));
    health_task_ = std::async(std::launch::async, [this] { report_health(); });
}

AgonesReporter::~AgonesReporter() {
    {
        const std::scoped_lock lock(mutex_);
        has_ended_ = true;
    }
    ended_.notify_one();
    await(health_task_, Clock::now());
    // A server that could not start is left for Agones to restart.
    if (!status_.time_since_tick()) return;
    const Clock::time_point deadline = Clock::now() + shutdown_timeout;
    await(std::async(std::launch::async, [&] { report_shutdown(deadline); }), deadline);
}

void AgonesReporter::report_health() {
    // `/ready` is never posted again once it succeeds, since that would offer an allocated server to another match.
    bool is_ready = false;
    bool has_published_key = false;
    while (sleep(is_ready ? health_interval : retry_interval)) {
        if (!status_.is_ticking()) continue;
        if (!is_ready) {
            // The key goes first, since whoever allocates this server needs it to make join tokens.
            has_published_key = has_published_key || publish_key();
            is_ready = has_published_key && post("/ready");
            if (!is_ready) continue;
            log_.info("the sidecar knows that this server is ready");
        }
        post("/health");
    }
}

void AgonesReporter::report_shutdown(Clock::time_point deadline) {
    while (true) {
        const Result<void> sent = result_of(sidecar_.Post("/shutdown", "{}", "application/json"));
        if (sent) return;
        if (Clock::now() + retry_interval >= deadline) return log_.warn("gave up posting /shutdown: " + sent.error());
        std::this_thread::sleep_for(retry_interval);
    }
}

bool AgonesReporter::publish_key() {
    // Agones prefixes the name with `agones.dev/sdk-`. It is an annotation because a label cannot hold 64 digits.
    const std::string path = "/metadata/annotation";
    const std::string body = R"({"key":"sheaf-public-key","value":")" + status_.public_key() + "\"}";
    return check(path, sidecar_.Put(path, body, "application/json"));
}

bool AgonesReporter::check(const std::string& path, const httplib::Result& response) {
    const Result<void> sent = result_of(response);
    const bool was_cancelled = !sleep({});
    if (!sent && !is_failing_ && !was_cancelled)
        log_.warn("cannot send " + path + " to port " + std::to_string(port_) +
                  ", and will keep trying: " + sent.error());
    is_failing_ = !sent;
    return !is_failing_;
}

bool AgonesReporter::sleep(Clock::duration time) {
    std::unique_lock lock(mutex_);
    return !ended_.wait_for(lock, time, [&] { return has_ended_; });
}

void AgonesReporter::await(const std::future<void>& task, Clock::time_point deadline) {
    // `stop` is repeated, since it does nothing if it falls between two requests.
    while (task.wait_until(deadline) != std::future_status::ready) {
        sidecar_.stop();
        deadline = Clock::now() + std::chrono::milliseconds(20);
    }
}

}  // namespace sheaf::program
