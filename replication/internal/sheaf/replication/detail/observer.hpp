#pragma once

#include <sheaf/core/object/object.hpp>
#include <sheaf/core/world/level.hpp>
#include <sheaf/net/detail/bit_view.hpp>
#include <sheaf/net/detail/packet_stream.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail {

// Observers, such as traces and replays, watch the protocol through these interfaces. The protocol includes none of
// them, and runs the same code whether or not one is attached. What an event refers to is valid only during the call.

class ClientConnection;
struct ActorRecord;
struct AuthorityView;
struct Blob;
struct BunchView;
struct Call;
struct CorrectionEvent;
struct ProxyView;
struct Rpc;
struct StandInEvent;

struct PacketView {
    PacketNumber number = 0;
    std::size_t bytes = 0;
    BitView payload{};  ///< What follows the header. Empty if the packet has only acks.
};

/// A client's call, whole.
struct CallView {
    const Object& target;
    std::size_t rpc = 0;
    const Blob& arguments;
    std::size_t bits = 0;
    std::optional<std::uint64_t> id{};  ///< Of a reliable call, as the authority receives it.
};

/// A `CallPiece` in a client's packet.
struct PieceView {
    PacketNumber packet = 0;
    BitView bits{};
    std::size_t payload_bits = 0;  ///< The rest is its header.
};

/// A client's call as it was on the wire, which is all that is known of one whose object is gone.
struct ReceivedCall {
    NetGuid base;                       ///< The target, or with a `path` the outer at which that starts.
    std::span<const std::string> path;  ///< Outermost first.
    std::size_t rpc = 0;
    PacketNumber packet = 0;
    std::optional<std::uint64_t> id{};  ///< Of a reliable call.
};

struct RefusedCall {
    std::uint32_t connection_id = 0;
    const Object* target = nullptr;  ///< Null if the call names nothing that exists.
    std::string_view rpc;
    std::string_view reason;
    const ReceivedCall* received = nullptr;  ///< Null if this side made the call.
};

/// A client that a call of the server's was meant for.
struct CallRecipient {
    std::uint32_t connection_id = 0;
    std::string_view dropped{};  ///< One word for why it does not get the call after all. Empty if it does.
};

/// A client RPC or a multicast, once its recipients are decided.
struct RoutedCall {
    NetGuid target;
    const Rpc& rpc;
    std::uint32_t connection_id = 0;  ///< Zero for a multicast.
    bool is_full = false;             ///< It was queued for nobody, since a queue was full.
    bool is_for_all = false;          ///< Every client gets it, and `recipients` may then be empty.
    std::span<const CallRecipient> recipients{};
};

/// The events come in the order of the stages.
class AuthorityObserver {
public:
    virtual ~AuthorityObserver() = default;

    /// The view stays valid for as long as the observer is attached.
    virtual void on_attached(const AuthorityView& view) = 0;
    virtual void on_connection_added(const ClientConnection& /*client*/) {}
    virtual void on_connection_removed(const ClientConnection& /*client*/) {}
    /// A player has joined on a client's link, or leaves it while the link goes on.
    virtual void on_secondary(const Connection& /*player*/, bool /*has_joined*/) {}
    /// The client has gone away or come back.
    virtual void on_presence_changed(const Connection& /*player*/) {}

    /// `call` is null for a piece that is not a whole call. `piece.bits` is empty for a call that is not one piece of
    /// this packet.
    virtual void on_call_received(const ClientConnection& /*client*/, const PieceView& /*piece*/,
                                  const CallView* /*call*/) {}
    /// After the packet's calls have run.
    virtual void on_packet_received(const ClientConnection& /*client*/, const PacketView& /*packet*/) {}
    virtual void on_delivery(const ClientConnection& /*client*/, const DeliveryStatus& /*status*/) {}
    /// The channel waits for its turn, and may no longer have anything to send.
    virtual void on_waiting_channel_acked(const ClientConnection& /*client*/, std::uint32_t /*channel*/) {}
    virtual void on_call_refused(const RefusedCall& /*call*/) {}
    virtual void on_call_threw(const Object& /*object*/, const Rpc& /*rpc*/) {}
    /// The match is over, so no later call of a client runs.
    virtual void on_ignoring_calls() {}
    /// A call of the server's or an answer, before any channel has it. It may be sent for as long as `call` has owners.
    virtual void on_call_encoded(const std::shared_ptr<const Call>& /*call*/, const Class& /*type*/) {}
    virtual void on_call_routed(const RoutedCall& /*call*/) {}
    virtual void on_multicast(const Object& /*object*/, const Rpc& /*rpc*/, const void* /*arguments*/) {}
    /// It has its GUID, and its actors are about to replicate.
    virtual void on_level_added(const Level& /*level*/) {}

    /// The change set is complete, and its actors have their new versions.
    virtual void on_captured() {}
    /// The actor is new, or its owner, group, level or relevance rule may have changed, or it is no longer untouched.
    virtual void on_interest_changed(const ActorRecord& /*actor*/) {}
    /// The actor's channel opens or closes, or its client has other roles. That also happens between commits.
    virtual void on_channel_changed(const ClientConnection& /*client*/, const ActorRecord& /*actor*/) {}
    /// Channels have opened and closed, and the change set is empty again.
    virtual void on_committed() {}

    /// The classes in a reliable bunch may be unloaded before it is sent, so this is the time to decode it.
    virtual void on_reliable_bunch(const ClientConnection& /*client*/, std::uint32_t /*channel*/) {}
    virtual void on_packet_sent(const ClientConnection& /*client*/, const PacketView& /*packet*/) {}
    /// Every connection has been sent its packets for this tick.
    virtual void on_sent() {}
};

using AuthorityObservers = std::vector<AuthorityObserver*>;

class ProxyObserver {
public:
    virtual ~ProxyObserver() = default;

    /// The view stays valid for as long as the proxy exists.
    virtual void on_attached(const ProxyView& /*view*/) {}

    /// Before the bunch is applied.
    virtual void on_bunch_read(PacketNumber /*packet*/, const BunchView& /*bunch*/) {}
    /// After the packet's bunches are applied, and before their callbacks.
    virtual void on_packet_received(const PacketView& /*packet*/) {}
    virtual void on_created(const Object& /*object*/) {}
    /// Just before the object, and all inside it, ends.
    virtual void on_destroying(const Object& /*object*/) {}
    virtual void on_reference_resolved(NetGuid /*holder*/, std::string_view /*property*/, NetGuid /*target*/) {}

    /// Only a reliable call has an id. Unreliable ones are sent once each, in the order of this event.
    virtual void on_call_queued(const CallView& /*call*/, std::optional<std::uint64_t> /*id*/) {}
    virtual void on_call_refused(const RefusedCall& /*call*/) {}
    /// The call was not queued, since the queue or the rate of calls was at its limit.
    virtual void on_call_full(const Object& /*target*/, const Rpc& /*rpc*/) {}
    /// A call from the server starts to wait for the view time, or is about to run after that wait.
    virtual void on_call_delayed(const Object& /*target*/, const Rpc& /*rpc*/, bool /*is_waiting*/) {}

    // These pass on the events of `NetDriver`.
    virtual void on_call_threw(const Object& /*object*/, const Rpc& /*rpc*/) {}
    virtual void on_client_writing(const Object& /*object*/, std::size_t /*property*/) {}
    virtual void on_property_received(const Object& /*object*/, std::size_t /*property*/) {}
    virtual void on_corrected(const CorrectionEvent& /*correction*/) {}
    virtual void on_stand_in(const StandInEvent& /*event*/) {}

    /// The game has ticked, and the proxy is about to send.
    virtual void on_sending() {}
    virtual void on_delivery(const DeliveryStatus& /*status*/) {}
    virtual void on_packet_sent(const PacketView& /*packet*/) {}
};

}  // namespace sheaf::detail
