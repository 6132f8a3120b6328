#include "buffer_why.hpp"
#include "html/page_feed.hpp"
#include "http/http_listener.hpp"
#include "inspector.hpp"
#include "inspector/page_streams.hpp"
#include "inspector/same_origin.hpp"
#include "read/filter.hpp"
#include "server_status.hpp"

#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/observers/json.hpp>
#include <sheaf/server/detail/server_access.hpp>

#include <array>
#include <atomic>
#include <cassert>
#include <mutex>
#include <random>
#include <stdexcept>

namespace sheaf::program {
namespace {

/// Timing the Managers lengthens each tick, so it goes on only for this long after a page has last asked for it.
constexpr Seconds profile_lease{3};

/// The page of `sheaf-trace html`, with no trace, and allowed to ask its own server for data.
struct LivePage {
    std::string html = trace::empty_page();
    std::string policy;

    LivePage() {
        const std::size_t start = html.find("default-src 'none'");
        assert(start != std::string::npos);
        html.insert(start, "connect-src 'self'; ");
        // Only a header can forbid framing.
        policy = html.substr(start, html.find('"', start) - start) + "; frame-ancestors 'none'";
        html.insert(html.find('>', start) + 1, "\n<meta name=\"sheaf-live\">");
    }
};

HttpOptions inspector_http_options(const std::string& policy) {
    return {.flag = "--inspect",
            .purpose = "the inspector",
            .timeout = std::chrono::seconds(30),
            // Browsers send the cookies of every other port of the same host.
            .max_head_bytes = 32768,
            .headers = {{"Content-Security-Policy", policy},
                        {"X-Frame-Options", "DENY"},
                        {"X-Content-Type-Options", "nosniff"},
                        {"Cross-Origin-Resource-Policy", "same-origin"},
                        {"Referrer-Policy", "no-referrer"},
                        {"Cache-Control", "no-store"}},
            .is_slow = [](const HttpRequest& request) {
                return (request.path == "/feed" || request.path == "/why") && check_same_origin(request) &&
                       check_asked_by_script(request);
            }};
}

/// Throws `std::invalid_argument` if it is there and is no whole number.
std::optional<std::uint64_t> number_parameter(const HttpRequest& request, const std::string& name) {
    const std::optional<std::string> text = request.parameter(name);
    if (!text) return std::nullopt;
    const std::optional<std::uint64_t> number = trace::parse_natural(*text);
    if (!number) throw std::invalid_argument(name + " is not a whole number");
    return number;
}

Value profile_json(const std::vector<ProfileEntry>& entries) {
    Value::List rows;
    for (const ProfileEntry& entry : entries) {
        rows.push_back({Value::Record{
            {"manager", {entry.manager}}, {"subsystem", {entry.subsystem}}, {"seconds", {entry.time.count()}}}});
    }
    return {std::move(rows)};
}

class HttpInspector final : public Inspector {
public:
    explicit HttpInspector(const ListenAddress& address)
        : listener_(address, inspector_http_options(page_.policy),
                    [this](const HttpRequest& request) { return respond(request); }) {}

    [[nodiscard]] std::string url() const override { return listener_.url(); }

    void attach(Server& server) override {
        publish_buffer(server);
        is_attached_ = true;
        if (listener_.is_loopback()) return;
        server.engine().log().warn("the inspector on " + url() +
                                   " has no password: anyone who can reach it sees all that is hidden from players; "
                                   "prefer 127.0.0.1 and an SSH tunnel");
    }

    void after_tick(Server& server) override {
        publish_buffer(server);
        detail::ServerAccess::watch_times(server, detail::steady_now().count() < profile_wanted_until_);
        status_.after_tick(server);
    }

private:
    using Buffer = std::shared_ptr<const detail::TraceBuffer>;

    /// The console can replace the buffer. If the lock is taken, the next tick will do.
    void publish_buffer(const Server& server) {
        if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) buffer_ = server.trace_buffer();
    }

    Buffer current_buffer() {
        const std::scoped_lock lock(mutex_);
        return buffer_;
    }

    HttpResponse respond(const HttpRequest& request) {
        if (const Result<void> allowed = check_same_origin(request); !allowed) return {403, allowed.error() + '\n'};
        if (request.path == "/") return {200, page_.html, "text/html; charset=utf-8"};
        if (request.path == "/favicon.ico") return {204};
        if (request.path != "/status" && request.path != "/feed" && request.path != "/why")
            return {404, "the inspector is at /\n"};
        if (const Result<void> allowed = check_asked_by_script(request); !allowed) return {403, allowed.error() + '\n'};
        if (!is_attached_) return {503, "the server is starting\n"};

        const Buffer buffer = current_buffer();
        if (request.path == "/status") return status(buffer, request);
        if (!buffer) return {409, "the trace buffer is off; type on the server's console: trace buffer SECONDS\n"};
        try {
            return request.path == "/feed" ? feed(buffer, request) : why(*buffer, request);
        } catch (const std::invalid_argument& error) {
            return {400, std::string(error.what()) + '\n'};
        }
    }

    HttpResponse status(const Buffer& buffer, const HttpRequest& request) {
        constexpr std::array states{"waiting", "running", "finishing", "closing", "stopped"};
        const bool wants_profile = request.parameter("profile").has_value();
        if (wants_profile) profile_wanted_until_ = (detail::steady_now() + profile_lease).count();
        const StatsSnapshot snapshot = status_.snapshot();
        const bool is_stalled = status_.time_since_tick().has_value() && !status_.is_ticking();
        Value::Record fields{{"server", {instance_}},
                             {"state", {std::string(states.at(static_cast<std::size_t>(snapshot.state)))}},
                             {"stalled", {is_stalled}},
                             {"tick", {snapshot.tick_number}},
                             {"first_tick", {buffer ? buffer->first_tick() : snapshot.tick_number}},
                             {"clients", {std::uint64_t{snapshot.stats.clients}}}};
        if (wants_profile) {
            fields.push_back({"profile_ticks", {snapshot.times.ticks}});
            fields.push_back({"profile", profile_json(snapshot.times.entries)});
        }
        return {200, detail::to_json({std::move(fields)}), "application/json"};
    }

    /// One line that describes the piece, and then its data.
    HttpResponse feed(const Buffer& buffer, const HttpRequest& request) {
        Result<StreamPiece> piece = streams_.read(buffer, {.after = request.parameter("after").value_or(""),
                                                           .until = number_parameter(request, "until"),
                                                           .connection = number_parameter(request, "conn")});
        if (!piece) return {409, piece.error() + '\n'};
        const Value head{Value::Record{{"whole", {piece->is_whole}}, {"next", {piece->next}}}};
        piece->data.insert(0, detail::to_json(head) + '\n');
        return {200, std::move(piece->data)};
    }

    static HttpResponse why(const detail::TraceBuffer& buffer, const HttpRequest& request) {
        const Result<std::string> answer =
            answer_from_buffer(buffer, {.subject = request.parameter("subject").value_or(""),
                                        .client = request.parameter("client").value_or(""),
                                        .last_tick = number_parameter(request, "at").value_or(UINT64_MAX)});
        return answer ? HttpResponse{200, *answer + '\n'} : HttpResponse{404, answer.error() + '\n'};
    }

    const LivePage page_;
    /// Lets a page tell this process from a later one at the same address.
    const std::string instance_ = std::to_string(std::random_device()());
    ServerStatus status_;
    std::atomic<bool> is_attached_{false};
    std::atomic<double> profile_wanted_until_{0};
    std::mutex mutex_;
    Buffer buffer_;                   ///< Guarded by `mutex_`.
    PageStreams streams_{instance_};  ///< Only the thread for slow requests uses it.
    HttpListener listener_;           ///< Last, since its threads use all the others.
};

}  // namespace

std::unique_ptr<Inspector> start_inspector(const ListenAddress& address) {
    return std::make_unique<HttpInspector>(address);
}

}  // namespace sheaf::program
