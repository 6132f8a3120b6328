#include "metrics_text.hpp"

#include <sheaf/core/base/version.hpp>
#include <sheaf/os/os.hpp>

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <initializer_list>
#include <limits>
#include <utility>
#include <vector>

namespace sheaf::program {
namespace {

using prometheus::MetricType;

class MetricList {
public:
    using Series = std::initializer_list<std::pair<std::string, std::uint64_t>>;

    void gauge(const char* name, const char* help, auto value) {
        add(name, help, MetricType::Gauge).emplace_back().gauge.value = static_cast<double>(value);
    }
    void counter(const char* name, const char* help, std::uint64_t value) {
        add(name, help, MetricType::Counter).emplace_back().counter.value = static_cast<double>(value);
    }
    void labelled(MetricType type, const char* name, const char* help, const char* label, Series series) {
        std::vector<prometheus::ClientMetric>& metrics = add(name, help, type);
        for (const auto& [text, value] : series) {
            prometheus::ClientMetric& metric = metrics.emplace_back();
            metric.label = {{label, text}};
            (type == MetricType::Gauge ? metric.gauge.value : metric.counter.value) = static_cast<double>(value);
        }
    }
    void histogram(const char* name, const char* help, const ServerStats::TickTimes& times) {
        auto& histogram = add(name, help, MetricType::Histogram).emplace_back().histogram;
        const auto& bounds = ServerStats::TickTimes::bounds;
        for (std::size_t i = 0; i < times.counts.size(); ++i) {
            histogram.sample_count += times.counts[i];
            const double bound = i < bounds.size() ? bounds[i].count() : std::numeric_limits<double>::infinity();
            histogram.bucket.push_back({histogram.sample_count, bound});
        }
        histogram.sample_sum = times.sum.count();
    }
    /// A counter for each entry. With none, the metric is left out.
    void by_manager(const char* name, const char* help, const std::vector<ProfileEntry>& profile, auto value_of) {
        if (profile.empty()) return;
        std::vector<prometheus::ClientMetric>& metrics = add(name, help, MetricType::Counter);
        for (const ProfileEntry& entry : profile) {
            prometheus::ClientMetric& metric = metrics.emplace_back();
            metric.label = {{"manager", entry.manager}, {"subsystem", entry.subsystem}};
            metric.counter.value = value_of(entry);
        }
    }

    std::string text() const { return prometheus::TextSerializer().Serialize(families_); }

private:
    std::vector<prometheus::ClientMetric>& add(const char* name, const char* help, MetricType type) {
        families_.push_back({std::string("sheaf_") + name, help, type, {}});
        return families_.back().metric;
    }

    std::vector<prometheus::MetricFamily> families_;
};

void list_match(MetricList& list, const StatsSnapshot& snapshot) {
    const auto is = [&](ServerState state) { return snapshot.state == state ? 1U : 0U; };
    list.labelled(MetricType::Gauge, "state", "1 for the state that the match is in.", "state",
                  {{"waiting", is(ServerState::waiting)},
                   {"running", is(ServerState::running)},
                   {"finishing", is(ServerState::finishing)},
                   {"closing", snapshot.state >= ServerState::closing ? 1U : 0U}});
    list.counter("game_ticks_total", "Ticks in which game time passed.", snapshot.tick_number);
    list.histogram("tick_duration_seconds", "The time that a tick took.", snapshot.stats.tick_times);
    list.counter("tick_overruns_total", "Ticks that took longer than their interval.", snapshot.stats.tick_overruns);
    list.gauge("actors", "Actors in the world.", snapshot.stats.actors);
}

void list_clients(MetricList& list, const ServerStats& stats) {
    list.gauge("clients", "Remote players who have joined.", stats.clients);
    list.gauge("away_clients", "Those of them who have lost their link and may yet return.", stats.away_clients);
    list.gauge("secondary_players", "Further players on those clients, in split screen.", stats.secondary_players);
    list.gauge("joining_clients", "Clients in their handshake.", stats.joining_clients);
    list.counter("joins_total", "Logins of remote players.", stats.joins);
    list.counter("reconnections_total", "Returns of players who were away.", stats.reconnections);
    list.labelled(MetricType::Counter, "refusals_total", "Clients that were turned away.", "reason",
                  {{"full", stats.refusals.full},
                   {"version", stats.refusals.version},
                   {"name", stats.refusals.name},
                   {"token", stats.refusals.token},
                   {"game", stats.refusals.game},
                   {"match_over", stats.refusals.match_over},
                   {"login_options", stats.refusals.login_options}});
    list.labelled(MetricType::Counter, "departures_total", "Clients that left or were dropped.", "reason",
                  {{"left", stats.departures.left},
                   {"kicked", stats.departures.kicked},
                   {"timed_out", stats.departures.timed_out},
                   {"fault", stats.departures.fault}});
    list.counter("failed_key_exchanges_total", "Key exchanges that were not completed.", stats.failed_key_exchanges);
    list.counter("refused_calls_total", "RPCs from clients that were not run.", stats.refused_calls);
}

void list_traffic(MetricList& list, const ServerStats& stats, const WorkCounters& work) {
    list.counter("sent_bytes_total", "Bytes of game packets sent.", stats.sent_bytes);
    list.counter("received_bytes_total", "Bytes of game packets received.", stats.received_bytes);
    list.counter("sent_packets_total", "Game packets sent.", stats.sent_packets);
    list.counter("received_packets_total", "Game packets received.", stats.received_packets);
    list.counter("lost_packets_total", "Sent game packets that were not acked.", stats.lost_packets);
    list.labelled(MetricType::Counter, "rejected_packets_total", "Packets that were dropped unread.", "reason",
                  {{"forged", stats.forged_packets}, {"replayed", stats.replayed_packets}});
    list.counter("sent_bunches_total", "Bunches sent.", work.bunches_sent);
    list.gauge("worst_loss_ratio", "The highest recent loss of any client.", stats.worst_loss);
    list.gauge("mean_round_trip_seconds", "The mean of the clients' round trips.", stats.mean_round_trip.count());
    list.gauge("worst_round_trip_seconds", "The longest round trip of any client.", stats.worst_round_trip.count());
    list.gauge("queued_bytes", "Reliable calls and split bunches that are not yet acked.", stats.queued_bytes);
    list.gauge("worst_queued_bytes", "The most that is queued for any client.", stats.worst_queued_bytes);
}

void list_saves(MetricList& list, const ServerStats::Saves& saves) {
    list.counter("saves_total", "Saves that were stored.", saves.written);
    list.counter("failed_saves_total", "Saves that could not be stored.", saves.failed);
    list.gauge("last_save_timestamp_seconds", "The Unix time of the last stored save, or 0.",
               Seconds(saves.last_time.time_since_epoch()).count());
    list.gauge("last_save_duration_seconds", "The time that storing it took.", saves.last_duration.count());
}

void list_profile(MetricList& list, const std::vector<ProfileEntry>& profile) {
    list.by_manager("profile_seconds_total", "Time in gameplay while the profile was on.", profile,
                    [](const ProfileEntry& entry) { return entry.time.count(); });
    list.by_manager("profile_sent_bytes_total", "Bytes of values and calls sent while the profile was on.", profile,
                    [](const ProfileEntry& entry) { return static_cast<double>(entry.sent_bits) / 8; });
}

}  // namespace

std::string metrics_text(const StatsSnapshot& snapshot, bool is_healthy) {
    MetricList list;
    list.labelled(MetricType::Gauge, "build_info", "Always 1.", "version", {{std::string(version()), 1}});
    list.gauge("healthy", "1 while the server ticks.", is_healthy);
    if (const std::optional<std::size_t> heap = os::heap_bytes_in_use())
        list.gauge("heap_bytes", "Memory that is allocated and not yet freed.", *heap);
    list_match(list, snapshot);
    list_clients(list, snapshot.stats);
    list_traffic(list, snapshot.stats, snapshot.work);
    list_saves(list, snapshot.stats.saves);
    list_profile(list, snapshot.stats.profile);
    return list.text();
}

}  // namespace sheaf::program
