#include "json/report_values.hpp"
#include "proxy/proxy_view.hpp"
#include "trace/bunch_description.hpp"
#include "trace/events.hpp"
#include "trace/local_write_log.hpp"
#include "trace/object_watch.hpp"
#include "trace/pending_reference_log.hpp"

#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/smoothing_feed.hpp>
#include <sheaf/core/world/actor.hpp>
#include <sheaf/core/world/engine.hpp>

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <utility>

namespace sheaf::detail {
namespace {

class ProxyTracer final : public ProxyObserver {
public:
    explicit ProxyTracer(TraceWriter& trace) : trace_(trace) {}

    void on_attached(const ProxyView& view) override {
        const bool is_reload = std::exchange(view_, &view) != nullptr;
        objects_.emplace(view.engine);
        decisions_.emplace(trace_, view.connection_id);
        writes_.emplace(trace_);
        adopted_.clear();
        reliable_calls_.clear();
        unreliable_calls_.clear();
        if (is_reload) trace_reload(trace_, server_tick(), view.connection_id, view.sender.next_packet());
    }

    void on_bunch_read(PacketNumber packet, const BunchView& bunch) override {
        writes_->update(now());
        BodyDescription body = bunch.body != nullptr
                                   ? describe_body(*bunch.body, bunch.frame.form, bunch.channel, bunch.is_superseded)
                                   : BodyDescription{{.actor = bunch.channel.actor}};
        TracedBunch record = describe_bunch(bunch.frame, std::move(body), bunch.joined);
        record.tick = packet_tick();
        record.connection = view_->connection_id;
        record.packet = packet;
        record.superseded = bunch.is_superseded;
        trace_.bunch(record);
    }
    void on_packet_received(const PacketView& packet) override {
        newest_tick_ = server_tick();
        call_tick_ = packet_tick();
        const std::uint64_t tick = packet.payload.empty() ? server_tick() : packet_tick();
        trace_.packet({tick, false, view_->connection_id, packet.number, packet.bytes});
    }
    void on_created(const Object& object) override {
        trace_created(trace_, packet_tick(), object);
        if (const auto adopted = adopted_.extract(NetView(object).serial())) {
            trace_stand_in(trace_, now(),
                           {StandInEvent::Kind::adopted, static_cast<const Actor&>(object), adopted.mapped()});
        }
    }
    void on_destroying(const Object& object) override { trace_destroyed(trace_, packet_tick(), object); }
    void on_reference_resolved(NetGuid holder, std::string_view property, NetGuid target) override {
        trace_resolved(trace_, packet_tick(), holder, property, target);
    }

    /// A call is described now, since its target may be gone by the time that it is sent.
    void on_call_queued(const CallView& call, std::optional<std::uint64_t> id) override {
        if (id)
            reliable_calls_.emplace(*id, describe_call(call, id));
        else
            unreliable_calls_.push_back(describe_call(call, id));
        Value::Record more;
        if (id) more.push_back({"id", report::natural(*id)});
        trace_call(trace_, now(), "rpc_made", call.target, call.target.type().info().rpcs[call.rpc], more);
    }
    void on_call_full(const Object& target, const Rpc& rpc) override {
        trace_call(trace_, now(), "rpc_made", target, rpc, {{"full", {true}}});
    }
    void on_call_delayed(const Object& target, const Rpc& rpc, bool is_waiting) override {
        if (!is_waiting) call_tick_ = now();
        trace_call(trace_, is_waiting ? packet_tick() : call_tick_, is_waiting ? "rpc_delayed" : "rpc_resumed", target,
                   rpc);
    }
    void on_call_threw(const Object& object, const Rpc& rpc) override { trace_thrown(trace_, call_tick_, object, rpc); }
    void on_call_refused(const RefusedCall& call) override { trace_refusal(trace_, now(), call); }

    void on_client_writing(const Object& object, std::size_t property) override {
        writes_->on_writing(object, property);
    }
    void on_property_received(const Object& object, std::size_t property) override {
        writes_->on_received(now(), object, property);
    }
    void on_corrected(const CorrectionEvent& correction) override {
        trace_correction(trace_, server_tick(), correction);
    }
    void on_stand_in(const StandInEvent& event) override {
        if (event.kind == StandInEvent::Kind::adopted)
            adopted_[NetView(event.actor).serial()] = event.input_number;
        else
            trace_stand_in(trace_, now(), event);
    }

    /// Writes the actors that the client spawned for itself, and its references that lack their targets.
    void on_sending() override {
        writes_->update(now());
        objects_->update([&](const SharedDescription& object, ObjectNews news) {
            trace_object(trace_, server_tick(), *object, news);
        });
        decisions_->update(server_tick(), view_->replicas.referrers(),
                           [&](NetGuid target) { return view_->guids.find(target) == nullptr; });
    }
    void on_delivery(const DeliveryStatus& status) override {
        trace_delivery(trace_, server_tick(), view_->connection_id, status);
        reliable_calls_.erase(reliable_calls_.begin(), reliable_calls_.lower_bound(view_->sender.first_unacked_id()));
    }
    void on_packet_sent(const PacketView& packet) override {
        BitReader in(packet.payload);
        for (std::size_t start = 0; const std::optional<CallPiece> piece = read_call_piece(in); start = in.position())
            write_piece(*piece,
                        {packet.number, packet.payload.slice(start, in.position() - start), piece->fragment.bits.size});
        trace_.packet({server_tick(), true, view_->connection_id, packet.number, packet.bytes});
    }

private:
    std::uint64_t server_tick() const { return std::max(view_->receiver.server_tick(), newest_tick_); }
    std::uint64_t packet_tick() const { return view_->receiver.packet_tick(); }
    /// For what the client does by itself. A quiet server sends no ticks, so the newest that was heard may be long
    /// past.
    [[nodiscard]] std::uint64_t now() const {
        // A server that waits for its players stays at tick 0, which the estimate does not know.
        if (server_tick() == 0) return 0;
        const Engine& engine = view_->engine;
        const double estimate = (engine.server_time() - time_origin(engine)) / server_tick_interval(engine);
        return std::max(server_tick(), estimate > 0 && estimate < 0x1p53 ? static_cast<std::uint64_t>(estimate) : 0);
    }

    void write_piece(const CallPiece& piece, const PieceView& view) {
        const Fragment& fragment = piece.fragment;
        // A call that was queued before a reload has no description, since it has another id now, and no target.
        const auto reliable = reliable_calls_.find(fragment.message_id);
        const BodyDescription* call = !piece.is_reliable                  ? &unreliable_calls_.front()
                                      : reliable != reliable_calls_.end() ? &reliable->second
                                                                          : nullptr;
        TracedBunch record = describe_piece(view, fragment.index + 1 == fragment.count ? call : nullptr);
        record.tick = server_tick();
        record.sent = true;
        record.connection = view_->connection_id;
        trace_.bunch(record);
        if (!piece.is_reliable) unreliable_calls_.pop_front();
    }

    TraceWriter& trace_;
    const ProxyView* view_ = nullptr;
    std::uint64_t newest_tick_ = 0;  ///< It lasts through a reload, which replaces the receiver.
    std::uint64_t call_tick_ = 0;    ///< When the call from the server that now runs arrived, or stopped waiting.
    std::optional<ObjectWatch> objects_;
    std::optional<PendingReferenceLog> decisions_;
    std::optional<LocalWriteLog> writes_;
    /// By serial, the input numbers of the stand-ins that are adopted but do not have their GUIDs yet.
    std::map<std::uint64_t, std::uint32_t> adopted_;
    std::map<std::uint64_t, BodyDescription> reliable_calls_;
    std::deque<BodyDescription> unreliable_calls_;
};

}  // namespace

std::unique_ptr<ProxyObserver> make_proxy_tracer(TraceWriter& trace) {
    return std::make_unique<ProxyTracer>(trace);
}

}  // namespace sheaf::detail
