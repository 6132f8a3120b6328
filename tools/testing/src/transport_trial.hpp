#pragma once

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/testing/transport_check.hpp>

#include <deque>
#include <map>

namespace sheaf::testing {

/// Throws `std::runtime_error` with the complaint, which ends the check that is running.
void require_of_transport(bool condition, const std::string& complaint);

/// A listener and its clients, with all that they have reported. It checks the order of their events as they come.
class TransportTrial {
public:
    using Bytes = std::vector<std::uint8_t>;

    /// What has come from one peer.
    struct Inbox {
        bool is_connected = false;
        bool has_ended = false;
        std::vector<Bytes> messages{};
        std::vector<Bytes> packets{};
    };
    struct End {
        std::unique_ptr<Transport> transport;
        bool is_client = true;
        bool is_polled = true;
        std::map<PeerId, Inbox> peers{};
        std::vector<PeerId> arrivals{};
    };
    /// One end's view of one connection.
    struct Side {
        End* end = nullptr;
        PeerId peer = 0;

        Transport& transport() const { return *end->transport; }
        Inbox& inbox() const { return end->peers[peer]; }
        /// These two overwrite the bytes afterwards, to show a transport that has not copied them.
        void send_message(Bytes bytes) const;
        void send_packet(Bytes bytes) const;
        void disconnect() const;
    };
    struct Connection {
        Side server;
        Side client;
    };

    explicit TransportTrial(const TransportEnds& ends);

    /// Waits until both sides know.
    Connection connect();
    /// Starts a connection, and waits for nothing.
    End& add_client();
    void stop_listening() { listener_.transport.reset(); }

    /// Polls and flushes every end once.
    void step();
    /// `awaited` completes "it never happened that".
    void run_until(const std::string& awaited, detail::FunctionRef<bool()> is_done);
    /// Makes the transports' clock jump.
    void skip(Seconds time) { skipped_ += time; }

private:
    void serve(End& end) const;

    const TransportEnds& ends_;
    End listener_;
    std::deque<End> clients_;
    Seconds skipped_{0};
};

}  // namespace sheaf::testing
