#include "monitor.hpp"

#include "agones.hpp"
#include "http/http_listener.hpp"
#include "metrics_text.hpp"
#include "server_status.hpp"

namespace sheaf::program {
namespace {

class HttpMonitor final : public Monitor {
public:
    explicit HttpMonitor(const MonitorOptions& options) {
        if (options.agones) agones_.emplace(status_);
        if (!options.metrics) return;
        listener_.emplace(*options.metrics, HttpOptions{.flag = "--metrics", .purpose = "metrics"},
                          [this](const HttpRequest& request) { return respond(request.path); });
    }

    std::uint16_t metrics_port() const override { return listener_ ? listener_->port() : 0; }
    void after_tick(const Server& server) override { status_.after_tick(server); }

private:
    HttpResponse respond(std::string_view path) {
        if (path == "/metrics") {
            const StatsSnapshot snapshot = status_.snapshot();
            return {200, metrics_text(snapshot, status_.is_ticking()), "text/plain; version=0.0.4; charset=utf-8"};
        }
        if (path != "/health") return {404, "there are only /metrics and /health\n"};
        if (status_.is_ticking()) return {200, "ok\n"};
        return {503, status_.time_since_tick() ? "stalled\n" : "starting\n"};
    }

    ServerStatus status_;
    std::optional<AgonesReporter> agones_;
    std::optional<HttpListener> listener_;
};

}  // namespace

std::unique_ptr<Monitor> start_monitor(const MonitorOptions& options) {
    if (!options.metrics && !options.agones) return nullptr;
    return std::make_unique<HttpMonitor>(options);
}

}  // namespace sheaf::program
