#include "monitor.hpp"

#include "agones.hpp"
#include "http_port.hpp"
#include "metrics_text.hpp"
#include "vitals.hpp"

namespace sheaf::program {
namespace {

class HttpMonitor final : public Monitor {
public:
    explicit HttpMonitor(const MonitorOptions& options) {
        if (options.agones) agones_.emplace(vitals_);
        if (options.metrics) port_.emplace(*options.metrics, [this](const std::string& path) { return page(path); });
    }

    std::uint16_t metrics_port() const override { return port_ ? port_->port() : 0; }
    void after_tick(const Server& server) override { vitals_.after_tick(server); }

private:
    HttpPage page(const std::string& path) {
        if (path == "/metrics") {
            const Figures figures = vitals_.figures();
            return {200, metrics_text(figures, vitals_.is_ticking()), "text/plain; version=0.0.4; charset=utf-8"};
        }
        if (path != "/health") return {404, "there are only /metrics and /health\n"};
        if (vitals_.is_ticking()) return {200, "ok\n"};
        return {503, vitals_.time_since_tick() ? "stalled\n" : "starting\n"};
    }

    Vitals vitals_;
    std::optional<AgonesReporter> agones_;
    std::optional<HttpPort> port_;
};

}  // namespace

std::unique_ptr<Monitor> start_monitor(const MonitorOptions& options) {
    if (!options.metrics && !options.agones) return nullptr;
    return std::make_unique<HttpMonitor>(options);
}

}  // namespace sheaf::program
