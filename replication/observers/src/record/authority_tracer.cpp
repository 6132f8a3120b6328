#include "record/authority_tracer.hpp"

#include "json/report_values.hpp"
#include "record/call_recorder.hpp"
#include "record/decision_recorder.hpp"
#include "record/value_recorder.hpp"
#include "sent/sent_packet_reader.hpp"
#include "trace/events.hpp"
#include "trace/module_log.hpp"
#include "trace/object_watch.hpp"

#include <sheaf/core/world/game_instance.hpp>

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sheaf::detail {
namespace {

/// Takes a record that is not written now, but in every later description of the match. It replaces the one with the
/// same key, and ends with its connection, unless that is zero.
class StandingSink final : public TraceSink {
public:
    StandingSink(FrameWriter& frames, std::uint32_t connection, std::string key)
        : frames_(frames), connection_(connection), key_(std::move(key)) {}

    void record(std::string_view type, std::uint64_t /*tick*/, const Value::Record& fields) override {
        FrameOut& out = begin(Entry::standing);
        out.text(type);
        out.text(frames_.tapes().of(fields));
    }
    void end() { begin(Entry::standing_ended); }

private:
    FrameOut& begin(Entry entry) {
        FrameOut& out = frames_.begin(entry);
        out.natural(connection_);
        out.text(key_);
        return out;
    }

    FrameWriter& frames_;
    std::uint32_t connection_;
    std::string key_;
};

/// Writes each `module_loaded` event, and keeps the last one of each module standing.
class ModuleSink final : public TraceSink {
public:
    explicit ModuleSink(FrameWriter& frames) : frames_(frames) {}

    void record(std::string_view type, std::uint64_t tick, const Value::Record& fields) override {
        const auto module = std::ranges::find(fields, "module", &Value::Field::name);
        StandingSink(frames_, 0, "module " + std::get<std::string>(module->value.data)).record(type, tick, fields);
        frames_.record(type, tick, fields);
    }

private:
    FrameWriter& frames_;
};

class AuthorityTracer final : public AuthorityObserver {
public:
    AuthorityTracer(FrameWriter& frames, bool is_late) : frames_(frames), is_late_(is_late) {}

    void on_attached(const AuthorityView& view) override {
        frames_.follow_tick(&view.tick);
        if (is_late_) frames_.begin(Entry::resumed);
        parts_ = std::make_unique<Parts>(view, frames_);
        const ChannelsByActor& by_actor = view.connections.by_actor();
        for (ChannelId id = 0; id < by_actor.id_count(); ++id) {
            if (by_actor.actor_with(id) != no_actor) note_channel(id, by_actor.actor_with(id));
        }
        for (const ClientConnection* client : view.connections.all()) {
            add_connection(*client, true);
            // A player is without a world only in the midst of a reload.
            if (client->player.game_instance()->current_world() == nullptr)
                trace_reload(frames_, tick(), client->player.id(), client->stream.next_number());
        }
    }
    void on_connection_added(const ClientConnection& client) override { add_connection(client, false); }
    void on_connection_removed(const ClientConnection& client) override {
        parts_->decisions.remove_connection(client);
        std::erase_if(reliable_, [&](const Reliable& each) { return each.client == &client; });
        frames_.begin(Entry::connection_removed).natural(client.player.id());
        trace_dismissal(frames_, tick(), client.player, client.fault());
        trace_connection(frames_, tick(), client.player.id(), client.player.player_name(), "left");
    }
    void on_secondary(const Connection& player, bool has_joined) override {
        const Value::Record fields{{"conn", report::natural(player.primary().id())},
                                   {"player", report::natural(player.id())},
                                   {"name", {player.player_name()}}};
        StandingSink standing(frames_, player.primary().id(), "player " + std::to_string(player.id()));
        has_joined ? standing.event(tick(), "player_joined", fields) : standing.end();
        frames_.event(tick(), has_joined ? "player_joined" : "player_left", fields);
    }
    void on_presence_changed(const Connection& player) override { note_presence(player, false); }

    void on_call_received(const ClientConnection& client, const PieceView& piece, const CallView* call) override {
        parts_->calls.record_received(client, piece, call);
    }
    void on_packet_received(const ClientConnection& client, const PacketView& packet) override {
        begin_for_packet(Entry::packet_received, client, packet.number).natural(packet.bytes);
    }
    void on_delivery(const ClientConnection& client, const DeliveryStatus& status) override {
        begin_for_packet(Entry::delivery, client, status.number).byte(status.acked);
    }
    void on_waiting_channel_acked(const ClientConnection& client, ChannelSlot channel) override {
        parts_->decisions.schedule(client).watch(client.channels.actor(channel));
    }
    void on_call_refused(const RefusedCall& call) override { trace_refusal(frames_, tick(), call); }
    void on_call_encoded(const SharedCall& call, const Class& type) override {
        parts_->calls.record_encoded(call, type);
    }
    void on_call_routed(const RoutedCall& call) override { trace_routed(frames_, tick(), call); }
    void on_call_threw(const Object& object, const Rpc& rpc) override { trace_thrown(frames_, tick(), object, rpc); }
    void on_ignoring_calls() override {
        StandingSink(frames_, 0, "match_over").event(tick(), "match_over", {});
        frames_.event(tick(), "match_over", {});
    }

    void on_captured() override {
        parts_->values.record_commit([&](const ObjectRecord& holder, std::size_t property, const Blob* value) {
            parts_->decisions.references().on_value_changed(holder, property, value);
        });
        parts_->decisions.on_captured();
    }
    void on_interest_changed(const ActorRecord& actor) override { parts_->decisions.on_interest_changed(actor); }
    void on_channel_changed(const ClientConnection& client, const ActorRecord& actor) override {
        note_channel(parts_->view.connections.channels_of(actor).id, actor.id);
        parts_->decisions.on_channel_changed(client, actor);
    }
    void on_committed() override {
        parts_->modules.update(tick());
        parts_->objects.update([&](const SharedDescription& object, ObjectNews news) {
            frames_.add_object(object, is_late_ && news == ObjectNews::exists ? ObjectNews::existed_earlier : news);
        });
        is_late_ = false;
        frames_.begin(Entry::committed);
        parts_->decisions.on_committed();
    }

    void on_reliable_bunch(const ClientConnection& client, ChannelSlot channel) override {
        const ReliableBunch& bunch = *client.queues.find_bunch(channel);
        const ActorRecord& actor = client.channels.actor(channel);
        parts_->decisions.schedule(client).watch(actor);
        parts_->decisions.exports(client).record_sent(bunch.exports);
        reliable_.push_back({&client, channel, bunch.fragments.message_id()});

        for (const auto& retained : bunch.retained) parts_->values.number_of(*retained->record.layout);
        FrameOut& out = begin_for_packet(Entry::reliable_bunch, client, bunch.fragments.message_id());
        out.natural(actor.id);
        out.byte(bunch.is_bare_close);
        out.natural(bunch.retained.size());
        for (const auto& retained : bunch.retained) {
            out.guid(retained->record.guid);
            put_optional(out, parts_->values.number_of(*retained->record.layout));
            parts_->values.put_fields(out, retained->record, 0);
        }
        put_bits(out, joined_bits(bunch).view());
    }
    void on_packet_sent(const ClientConnection& client, const PacketView& packet) override {
        const SentPacket* sent = client.in_flight.packets().find(packet.number);
        if (sent != nullptr && !sent->exports.empty()) parts_->decisions.exports(client).record_sent(sent->exports);
        FrameOut& out = begin_for_packet(Entry::packet_sent, client, packet.number);
        out.natural(packet.bytes);
        put_bits(out, packet.payload);
    }
    void on_sent() override {
        std::erase_if(reliable_, [&](const Reliable& each) {
            const ReliableBunch* bunch = each.client->queues.find_bunch(each.channel);
            if (bunch != nullptr && bunch->fragments.message_id() == each.id) return false;
            begin_for_packet(Entry::reliable_ended, *each.client, each.id);
            return true;
        });
        parts_->calls.forget_finished();
        parts_->decisions.on_sent();
    }

private:
    struct Parts {
        Parts(const AuthorityView& watched, FrameWriter& frames)
            : view(watched),
              module_sink(frames),
              modules(view.engine, module_sink),
              objects(view.engine),
              values(view, frames),
              calls(view, frames),
              decisions(view, frames) {}

        const AuthorityView& view;
        ModuleSink module_sink;
        ModuleLog modules;
        ObjectWatch objects;
        ValueRecorder values;
        CallRecorder calls;
        DecisionRecorder decisions;
    };
    /// A reliable bunch whose description the decoder keeps.
    struct Reliable {
        const ClientConnection* client = nullptr;
        ChannelSlot channel = 0;
        std::uint64_t id = 0;
    };

    [[nodiscard]] std::uint64_t tick() const { return parts_->view.tick; }

    /// `number` is that of a packet or of a reliable bunch.
    FrameOut& begin_for_packet(Entry entry, const ClientConnection& client, std::uint64_t number) {
        FrameOut& out = frames_.begin(entry);
        out.natural(client.player.id());
        out.natural(number);
        return out;
    }

    void add_connection(const ClientConnection& client, bool is_late) {
        const Connection& player = client.player;
        StandingSink standing(frames_, player.id(), "joined");
        trace_connection(standing, tick(), player.id(), player.player_name(), "joined", true);
        trace_connection(frames_, tick(), player.id(), player.player_name(), "joined", is_late);
        if (player.is_away()) note_presence(player, true);
        for (const Connection* secondary : player.secondaries()) on_secondary(*secondary, true);
        parts_->decisions.add_connection(client);
    }

    void note_presence(const Connection& player, bool is_late) {
        StandingSink standing(frames_, player.id(), "away");
        player.is_away() ? trace_presence(standing, tick(), player, true) : standing.end();
        trace_presence(frames_, tick(), player, is_late);
    }

    void note_channel(ChannelId id, ActorId actor) {
        if (id >= channel_actors_.size()) channel_actors_.resize(id + 1, no_actor);
        if (std::exchange(channel_actors_[id], actor) == actor) return;
        FrameOut& out = frames_.begin(Entry::channel);
        out.natural(id);
        out.natural(actor);
    }

    FrameWriter& frames_;
    bool is_late_;
    std::unique_ptr<Parts> parts_;
    std::vector<ActorId> channel_actors_;  ///< By `ChannelId`, as the decoder has them.
    std::vector<Reliable> reliable_;
};

}  // namespace

std::unique_ptr<AuthorityObserver> make_authority_tracer(FrameWriter& frames, bool is_late) {
    return std::make_unique<AuthorityTracer>(frames, is_late);
}

}  // namespace sheaf::detail
