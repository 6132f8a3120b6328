#include "agones.hpp"

#include <sheaf/os/os.hpp>

#include <charconv>
#include <cstdlib>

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

}  // namespace

AgonesReporter::AgonesReporter(const ServerStatus& status) : status_(status), port_(sidecar_port()) {
    health_thread_ = os::start_thread_without_signals([this] { report_health(); });
}

AgonesReporter::~AgonesReporter() {
    {
        const std::scoped_lock lock(mutex_);
        has_ended_ = true;
    }
    ended_.notify_one();
    health_thread_.join();
    // A server that could not start is left for Agones to restart.
    if (status_.time_since_tick()) report_shutdown();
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
            is_ready = has_published_key && send({"/ready"});
            if (!is_ready) continue;
            log_.info("the sidecar knows that this server is ready");
        }
        send({"/health"});
    }
}

void AgonesReporter::report_shutdown() {
    const Clock::time_point deadline = Clock::now() + shutdown_timeout;
    while (true) {
        const Result<void> sent = send_request(port_, {"/shutdown"}, [&] { return Clock::now() >= deadline; });
        if (sent) return;
        if (Clock::now() + retry_interval >= deadline) return log_.warn("gave up posting /shutdown: " + sent.error());
        std::this_thread::sleep_for(retry_interval);
    }
}

bool AgonesReporter::publish_key() {
    // Agones prefixes the name with `agones.dev/sdk-`. It is an annotation because a label cannot hold 64 digits.
    const std::string body = R"({"key":"sheaf-public-key","value":")" + status_.public_key() + "\"}";
    return send({"/metadata/annotation", body, "PUT"});
}

bool AgonesReporter::send(const JsonRequest& request) {
    const auto is_ending = [this] { return !sleep({}); };
    const Result<void> sent = send_request(port_, request, is_ending);
    if (!sent && !is_failing_ && !is_ending())
        log_.warn("cannot send " + request.path + " to port " + std::to_string(port_) +
                  ", and will keep trying: " + sent.error());
    is_failing_ = !sent;
    return !is_failing_;
}

bool AgonesReporter::sleep(Clock::duration time) {
    std::unique_lock lock(mutex_);
    return !ended_.wait_for(lock, time, [&] { return has_ended_; });
}

}  // namespace sheaf::program
