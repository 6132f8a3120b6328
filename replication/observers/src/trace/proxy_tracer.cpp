#include "proxy/proxy_view.hpp"
#include "trace/bunch_description.hpp"
#include "trace/decision_log.hpp"
#include "trace/events.hpp"
#include "trace/object_log.hpp"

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
        objects_.emplace(view.engine, trace_);
        decisions_.emplace(trace_, view.connection_id);
        reliable_calls_.clear();
        unreliable_calls_.clear();
        if (is_reload) trace_reload(trace_, server_tick(), view.connection_id, view.sender.next_packet());
    }

    void on_bunch_read(PacketNumber packet, const BunchView& bunch) override {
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
        const std::uint64_t tick = packet.payload.empty() ? server_tick() : packet_tick();
        trace_.packet({tick, false, view_->connection_id, packet.number, packet.bytes});
    }
    void on_created(const Object& object) override { trace_created(trace_, packet_tick(), object); }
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
    }
    void on_call_refused(const RefusedCall& call) override { trace_refusal(trace_, server_tick(), call); }

    /// Writes the actors that the client spawned for itself, and its references that lack their targets.
    void on_sending() override {
        objects_->update(server_tick(), false);
        decisions_->begin_round(server_tick());
        view_->replicas.referrers().for_each([&](NetGuid target, ReferrerIndex::Referrer referrer) {
            if (view_->guids.find(target) == nullptr) decisions_->set_pending(referrer, target);
        });
        decisions_->end_round();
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
    std::optional<ObjectLog> objects_;
    std::optional<DecisionLog> decisions_;
    std::map<std::uint64_t, BodyDescription> reliable_calls_;
    std::deque<BodyDescription> unreliable_calls_;
};

}  // namespace

std::unique_ptr<ProxyObserver> make_proxy_tracer(TraceWriter& trace) {
    return std::make_unique<ProxyTracer>(trace);
}

}  // namespace sheaf::detail
