#include "json/report_values.hpp"
#include "trace/decisions.hpp"
#include "trace/events.hpp"
#include "trace/object_log.hpp"
#include "trace/sent_bunch_decoder.hpp"
#include "trace/value_description.hpp"

#include <sheaf/core/world/game_instance.hpp>

#include <map>
#include <optional>
#include <set>

namespace sheaf::detail {
namespace {

/// On each tick it looks over the whole authority, and writes what has changed among its objects, values and decisions.
/// So a new tracer starts by describing everything.
class AuthorityTracer final : public AuthorityObserver {
public:
    AuthorityTracer(TraceWriter& trace, bool is_late) : trace_(trace), is_late_(is_late) {}

    void on_attached(const AuthorityView& view) override {
        view_ = &view;
        objects_.emplace(view.engine, trace_);
        decoder_.emplace(view.package_map);
        for (const ClientConnection* client : view.connections.all()) {
            add_connection(*client, true);
            describe_exports(*client);
            // A player is without a world only in the midst of a reload.
            if (client->player.game_instance()->current_world() == nullptr)
                trace_reload(trace_, tick(), client->player.id(), client->stream.next_number());
        }
    }
    void on_connection_added(const ClientConnection& client) override { add_connection(client, false); }
    void on_connection_removed(const ClientConnection& client) override {
        trace_connection(trace_, tick(), client.player.id(), client.player.player_name(), "left");
        decisions_.erase(client.index);
        decoder_->forget(client);
    }
    void on_secondary(const Connection& player, bool has_joined) override {
        trace_.event(tick(), has_joined ? "player_joined" : "player_left",
                     {{"conn", report::natural(player.primary().id())},
                      {"player", report::natural(player.id())},
                      {"name", {player.player_name()}}});
    }

    void on_call_received(const ClientConnection& client, const PieceView& piece, const CallView* call) override {
        const BodyDescription described = call != nullptr ? describe_call(*call, call->id) : BodyDescription{};
        write(client, false, piece.packet, describe_piece(piece, call != nullptr ? &described : nullptr));
    }
    void on_packet_received(const ClientConnection& client, const PacketView& packet) override {
        trace_.packet({tick(), false, client.player.id(), packet.number, packet.bytes});
    }
    void on_delivery(const ClientConnection& client, const DeliveryStatus& status) override {
        trace_delivery(trace_, tick(), client.player.id(), status);
    }
    void on_call_refused(const RefusedCall& call) override { trace_refusal(trace_, tick(), call); }

    void on_committed() override {
        for (const NetGuid guid : objects_->update(tick(), std::exchange(is_late_, false))) {
            described_versions_.erase(guid);
            for (auto& [index, log] : decisions_) log.forget(guid);
        }
        for (auto& [index, log] : decisions_) log.begin_round(tick());
        view_->records.for_each_actor([&](const ActorRecord& actor) {
            if (actor.is_destroyed()) return;
            describe_changes(actor);
            for (auto& [index, log] : decisions_) trace_relevance(log, *view_, view_->connections[index], actor);
        });
    }

    void on_reliable_bunch(const ClientConnection& client, ChannelSlot channel) override {
        decoder_->add_reliable(client, channel);
    }
    void on_packet_sent(const ClientConnection& client, const PacketView& packet) override {
        if (!packet.payload.empty()) {
            decoder_->decode(client, packet.payload,
                             [&](TracedBunch bunch) { write(client, true, packet.number, std::move(bunch)); });
        }
        trace_.packet({tick(), true, client.player.id(), packet.number, packet.bytes});
    }
    void on_sent() override {
        decoder_->prune(view_->connections);
        view_->records.for_each_actor([&](const ActorRecord& actor) {
            if (actor.is_destroyed()) return;
            for (auto& [index, log] : decisions_) trace_schedule(log, *view_, view_->connections[index], actor);
        });
        view_->records.referrers().for_each([&](NetGuid guid, ReferrerIndex::Referrer referrer) {
            const Object* target = view_->package_map.find(guid);
            if (target == nullptr) return;
            for (auto& [index, log] : decisions_) trace_reference(log, view_->connections[index], referrer, *target);
        });
        for (auto& [index, log] : decisions_) log.end_round();
    }

private:
    std::uint64_t tick() const { return view_->tick; }

    void write(const ClientConnection& client, bool is_sent, PacketNumber packet, TracedBunch bunch) {
        bunch.tick = tick();
        bunch.sent = is_sent;
        bunch.connection = client.player.id();
        bunch.packet = packet;
        trace_.bunch(bunch);
    }

    void add_connection(const ClientConnection& client, bool is_late) {
        trace_connection(trace_, tick(), client.player.id(), client.player.player_name(), "joined", is_late);
        for (const Connection* secondary : client.player.secondaries()) on_secondary(*secondary, true);
        decisions_.try_emplace(client.index, trace_, client.player.id());
    }

    /// The exports that were sent before the trace began.
    void describe_exports(const ClientConnection& client) {
        std::set<NetGuid> in_flight;
        client.in_flight.packets().for_each(
            [&](const SentPacket& packet) { in_flight.insert(packet.exports.begin(), packet.exports.end()); });
        for (const ChannelSlot channel : client.queues.channels()) {
            if (const ReliableBunch* bunch = client.queues.find_bunch(channel))
                in_flight.insert(bunch->exports.begin(), bunch->exports.end());
        }

        for (std::uint64_t index = 1; index <= view_->package_map.static_count(); ++index) {
            const Export* entry = view_->package_map.find_export(NetGuid::make(index, true));
            if (entry == nullptr) continue;
            const bool is_acked = client.baselines.has_export(entry->guid);
            if (!is_acked && !in_flight.contains(entry->guid)) continue;
            trace_.record("export", tick(),
                          {{"conn", report::natural(client.player.id())},
                           {"guid", report::guid(entry->guid)},
                           {"outer", report::guid(entry->outer)},
                           {"name", {entry->name}},
                           {"acked", {is_acked}}});
        }
    }

    void describe_changes(const ActorRecord& actor) {
        // An object's first values, and those with which it has moved, are in its `object` record.
        const Version since =
            std::exchange(described_versions_.try_emplace(actor.guid, actor.version).first->second, actor.version);
        if (since == actor.version) return;
        const auto describe = [&](const ObjectRecord& record) {
            if (record.created_at > since) return;
            Value::Record values =
                committed_values(record, [&](std::size_t index) { return record.changed_at(index) > since; });
            if (values.empty()) return;
            trace_.record("change", tick(), {{"guid", report::guid(record.guid)}, {"properties", {std::move(values)}}});
        };
        describe(actor);
        for (const auto& subobject : actor.subobjects()) describe(*subobject);
    }

    TraceWriter& trace_;
    bool is_late_;
    const AuthorityView* view_ = nullptr;
    std::optional<ObjectLog> objects_;
    std::optional<SentBunchDecoder> decoder_;
    std::map<ConnectionIndex, DecisionLog> decisions_;
    std::map<NetGuid, Version> described_versions_;
};

}  // namespace

std::unique_ptr<AuthorityObserver> make_authority_tracer(TraceWriter& trace, bool is_late) {
    return std::make_unique<AuthorityTracer>(trace, is_late);
}

}  // namespace sheaf::detail
