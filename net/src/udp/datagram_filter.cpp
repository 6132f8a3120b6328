#include "udp/datagram_filter.hpp"

#include <algorithm>
#include <cassert>
#include <cstring>
#include <utility>

namespace sheaf::detail {
namespace {

/// The channel of ENet's commands that concern a whole connection.
constexpr std::uint8_t connection_channel = 0xff;
/// ENet fills all of a message's fragments but the last, and even its smallest datagram holds more than this.
constexpr std::uint32_t least_fragment_bytes = 512;
/// How far a message may be ahead of a missing one. It covers ENet's window, so one loss costs one resend.
constexpr int max_out_of_order_messages = 64;

enum class Verdict : std::uint8_t { pass, drop };

Verdict pass_if(bool condition) {
    return condition ? Verdict::pass : Verdict::drop;
}

unsigned kind_of(const ENetProtocol& command) {
    return command.header.command & ENET_PROTOCOL_COMMAND_MASK;
}

std::size_t payload_size(const ENetProtocol& command) {
    switch (kind_of(command)) {
        case ENET_PROTOCOL_COMMAND_SEND_RELIABLE: return ENET_NET_TO_HOST_16(command.sendReliable.dataLength);
        case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE: return ENET_NET_TO_HOST_16(command.sendUnreliable.dataLength);
        case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED: return ENET_NET_TO_HOST_16(command.sendUnsequenced.dataLength);
        case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT:
        case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT:
            return ENET_NET_TO_HOST_16(command.sendFragment.dataLength);
        default: return 0;
    }
}

/// Whether a fragment is one that ENet would cut from a message of the size that it declares.
bool is_valid_fragment(const ENetProtocolSendFragment& fragment, std::size_t max_message_bytes) {
    const std::uint64_t length = ENET_NET_TO_HOST_16(fragment.dataLength);
    const std::uint64_t count = ENET_NET_TO_HOST_32(fragment.fragmentCount);
    const std::uint64_t number = ENET_NET_TO_HOST_32(fragment.fragmentNumber);
    const std::uint64_t offset = ENET_NET_TO_HOST_32(fragment.fragmentOffset);
    const std::uint64_t total = ENET_NET_TO_HOST_32(fragment.totalLength);
    if (count < 2 || number >= count || offset >= total || total > max_message_bytes) return false;

    const std::uint64_t stride = number == 0 ? length : offset / number;
    const auto sequence = static_cast<std::uint16_t>(ENET_NET_TO_HOST_16(fragment.startSequenceNumber) + number);
    return stride >= least_fragment_bytes && offset == number * stride && length == std::min(stride, total - offset) &&
           count == (total + stride - 1) / stride &&
           sequence == ENET_NET_TO_HOST_16(fragment.header.reliableSequenceNumber);
}

/// Filters the commands of one datagram, in order, from a peer that ENet knows.
class CommandFilter {
public:
    CommandFilter(ENetPeer& peer, const PeerChecks& checks) : peer_(peer), checks_(checks) {
        if (has_channels()) next_message_ = static_cast<std::uint16_t>(messages().incomingReliableSequenceNumber + 1);
    }

    /// May change a command so that it is harmless.
    Verdict filter(ENetProtocol& command, std::span<const std::uint8_t> payload) {
        const std::uint8_t channel = command.header.channelID;
        switch (kind_of(command)) {
            case ENET_PROTOCOL_COMMAND_ACKNOWLEDGE: return pass_if(!wants_ack(command));
            case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
                return is_message(command) ? filter_message(command, payload) : Verdict::drop;
            case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT:
                return is_message(command) ? filter_fragment(command.sendFragment) : Verdict::drop;
            // On another channel, its ack could be mistaken for the ack of a message.
            default: return channel == connection_channel ? filter_connection_command(command) : Verdict::drop;
        }
    }

private:
    static bool wants_ack(const ENetProtocol& command) {
        return (command.header.command & ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE) != 0;
    }
    [[nodiscard]] bool has_channels() const { return peer_.channels != nullptr && peer_.channelCount > 0; }
    [[nodiscard]] bool is_message(const ENetProtocol& command) const {
        return has_channels() && command.header.channelID == enet_message_channel;
    }
    [[nodiscard]] ENetChannel& messages() const { return peer_.channels[enet_message_channel]; }

    Verdict filter_connection_command(ENetProtocol& command) const {
        switch (kind_of(command)) {
            case ENET_PROTOCOL_COMMAND_PING: return Verdict::pass;
            // ENet would abandon the attempt on a wrong id.
            case ENET_PROTOCOL_COMMAND_VERIFY_CONNECT:
                return pass_if(command.verifyConnect.connectID == peer_.connectID);
            case ENET_PROTOCOL_COMMAND_DISCONNECT:
                return pass_if(peer_.state != ENET_PEER_STATE_CONNECTING &&
                               checks_.accepts_disconnection(peer_, ENET_NET_TO_HOST_32(command.disconnect.data)));
            // These two would narrow the window for messages. They pass with no effect, since their sender awaits an
            // ack.
            case ENET_PROTOCOL_COMMAND_BANDWIDTH_LIMIT:
                command.bandwidthLimit.incomingBandwidth = 0;
                command.bandwidthLimit.outgoingBandwidth = 0;
                return Verdict::pass;
            case ENET_PROTOCOL_COMMAND_THROTTLE_CONFIGURE:
                command.throttleConfigure.packetThrottleInterval = ENET_HOST_TO_NET_32(peer_.packetThrottleInterval);
                command.throttleConfigure.packetThrottleAcceleration =
                    ENET_HOST_TO_NET_32(peer_.packetThrottleAcceleration);
                command.throttleConfigure.packetThrottleDeceleration =
                    ENET_HOST_TO_NET_32(peer_.packetThrottleDeceleration);
                return Verdict::pass;
            default: return Verdict::drop;
        }
    }

    /// ENet would keep a forged out-of-order message, and later discard the genuine one with that number. So such a
    /// message must be authenticated. An old one passes, since ENet only acks it again, as it does with any message
    /// while it disconnects.
    Verdict filter_message(const ENetProtocol& command, std::span<const std::uint8_t> payload) {
        const int lead = lead_of(command.header.reliableSequenceNumber);
        if (lead < 0 || peer_.state == ENET_PEER_STATE_DISCONNECT_LATER) return Verdict::pass;
        if (lead > 0) {
            return pass_if(
                lead <= max_out_of_order_messages && payload.size() <= ENET_HOST_DEFAULT_MTU &&
                checks_.accepts_message(peer_, payload, passed_messages_ + static_cast<std::size_t>(lead), true));
        }
        if (has_open_fragment_ || payload.size() > peer_.host->maximumPacketSize) return Verdict::drop;
        if (!checks_.accepts_message(peer_, payload, passed_messages_, false) || !evict_lone_fragment())
            return Verdict::drop;
        advance(1);
        return Verdict::pass;
    }

    Verdict filter_fragment(ENetProtocolSendFragment& fragment) {
        if (!checks_.is_validated(peer_) || !is_valid_fragment(fragment, peer_.host->maximumPacketSize))
            return Verdict::drop;
        const int lead = lead_of(fragment.startSequenceNumber);
        if (lead < 0) return Verdict::pass;
        if (lead > 0 || has_open_fragment_) return Verdict::drop;

        const std::uint32_t count = ENET_NET_TO_HOST_32(fragment.fragmentCount);
        const std::uint32_t number = ENET_NET_TO_HOST_32(fragment.fragmentNumber);
        const ENetIncomingCommand* const partial = partial_message();
        const bool continues = partial != nullptr && partial->fragmentCount == count &&
                               partial->packet->dataLength == ENET_NET_TO_HOST_32(fragment.totalLength);
        if (!continues && !evict_lone_fragment()) return Verdict::drop;
        const bool is_new = !continues || (partial->fragments[number / 32] >> (number % 32) & 1U) == 0;
        // A lone fragment may be evicted, so it is left unacked and comes again.
        if (!continues || (!is_new && partial->fragmentsRemaining + 1 == count))
            fragment.header.command &= static_cast<enet_uint8>(~ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE);
        if (continues && is_new && partial->fragmentsRemaining == 1) {
            advance(count);
        } else {
            has_open_fragment_ = true;
        }
        return Verdict::pass;
    }

    /// How far a sequence number, as it is on the wire, is ahead of the next message's.
    [[nodiscard]] int lead_of(std::uint16_t wire_sequence) const {
        return static_cast<std::int16_t>(ENET_NET_TO_HOST_16(wire_sequence) - next_message_);
    }

    void advance(std::uint32_t sequence_numbers) {
        next_message_ = static_cast<std::uint16_t>(next_message_ + sequence_numbers);
        ++passed_messages_;
    }

    /// What ENet has so far of the next message, if anything.
    [[nodiscard]] ENetIncomingCommand* partial_message() const {
        ENetList& list = messages().incomingReliableCommands;
        if (passed_messages_ > 0 || enet_list_empty(&list)) return nullptr;
        auto* const first = static_cast<ENetIncomingCommand*>(enet_list_front(&list));
        return first->reliableSequenceNumber == next_message_ ? first : nullptr;
    }

    /// A forged fragment would block the next message for ever, so a single fragment is evicted by anything that
    /// contradicts it. Returns false if more than one fragment of the next message has arrived.
    [[nodiscard]] bool evict_lone_fragment() const {
        ENetIncomingCommand* const partial = partial_message();
        if (partial == nullptr) return true;
        if (partial->fragmentsRemaining + 1 < partial->fragmentCount) return false;
        enet_list_remove(&partial->incomingCommandList);
        peer_.totalWaitingData -= partial->packet->dataLength;
        enet_packet_destroy(partial->packet);
        enet_free(partial->fragments);
        enet_free(partial);
        return true;
    }

    ENetPeer& peer_;
    const PeerChecks& checks_;
    // ENet acts only after the whole datagram is filtered, so these predict its state.
    std::uint16_t next_message_ = 0;
    std::size_t passed_messages_ = 0;
    bool has_open_fragment_ = false;
};

/// The peer that a datagram's header names, if it comes from that peer's address and session.
ENetPeer* find_sender(const ENetHost& host, os::Address address, unsigned header) {
    const unsigned index = header & ENET_PROTOCOL_MAXIMUM_PEER_ID;
    if (index >= host.peerCount) return nullptr;
    ENetPeer& peer = host.peers[index];
    const unsigned session = (header & ENET_PROTOCOL_HEADER_SESSION_MASK) >> ENET_PROTOCOL_HEADER_SESSION_SHIFT;
    const bool is_live = peer.state != ENET_PEER_STATE_DISCONNECTED && peer.state != ENET_PEER_STATE_ZOMBIE;
    const bool is_its_address = address.host == peer.address.host && address.port == peer.address.port;
    const bool is_its_session =
        peer.outgoingPeerID >= ENET_PROTOCOL_MAXIMUM_PEER_ID || session == peer.incomingSessionID;
    return is_live && is_its_address && is_its_session ? &peer : nullptr;
}

}  // namespace

bool filter_datagram(os::Datagram& datagram, ENetHost& host, const PeerChecks& checks) {
    assert(enet_list_empty(&host.dispatchQueue));
    const std::span<std::uint8_t> bytes = datagram.bytes;
    if (bytes.size() < sizeof(ENetProtocolHeader)) return false;
    const unsigned header = (unsigned{bytes[0]} << 8U) | bytes[1];
    if ((header & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED) != 0) return false;
    const std::size_t start = (header & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME) != 0
                                  ? sizeof(ENetProtocolHeader)
                                  : offsetof(ENetProtocolHeader, sentTime);
    if ((header & ENET_PROTOCOL_MAXIMUM_PEER_ID) == ENET_PROTOCOL_MAXIMUM_PEER_ID) {
        // An unknown sender may only ask to connect.
        return bytes.size() == start + sizeof(ENetProtocolConnect) &&
               (bytes[start] & ENET_PROTOCOL_COMMAND_MASK) == ENET_PROTOCOL_COMMAND_CONNECT;
    }
    ENetPeer* const peer = find_sender(host, datagram.address, header);
    if (peer == nullptr) return false;

    CommandFilter commands(*peer, checks);
    std::size_t kept = start;
    std::size_t at = start;
    // ENet sends no more commands than this in a datagram, but would take a thousand, and allocate for each.
    for (int count = 0; count < ENET_PROTOCOL_MAXIMUM_PACKET_COMMANDS && at < bytes.size(); ++count) {
        const bool is_known = (bytes[at] & ENET_PROTOCOL_COMMAND_MASK) < ENET_PROTOCOL_COMMAND_COUNT;
        const std::size_t size = is_known ? enet_protocol_command_size(bytes[at]) : 0;
        if (size == 0 || size > bytes.size() - at) break;
        ENetProtocol command{};
        std::memcpy(&command, &bytes[at], size);
        if (payload_size(command) > bytes.size() - at - size) break;
        const std::span<const std::uint8_t> payload = bytes.subspan(at + size, payload_size(command));
        at += size + payload.size();
        if (commands.filter(command, payload) == Verdict::drop) continue;

        std::memcpy(&bytes[kept], &command, size);
        std::memmove(bytes.data() + kept + size, payload.data(), payload.size());
        kept += size + payload.size();
    }
    datagram.bytes = bytes.first(kept);
    return kept > start;
}

}  // namespace sheaf::detail
