#pragma once

#include "bank.hpp"
#include "wire/server_call_codec.hpp"

#include <sheaf/core/detail/class_info.hpp>
#include <sheaf/net/detail/packet_stream.hpp>

namespace bank {

/// Takes over one direction of a link, and sends packets of its own making in place of the honest side's.
class Forger {
public:
    using Writer = sheaf::detail::BitWriter;

    /// `make_traffic` must cause a packet on the lane.
    Forger(sheaf::testing::PacketLane& lane, const std::function<void()>& make_traffic) : lane_(lane) {
        lane_.hold();
        make_traffic();
        REQUIRE_FALSE(lane_.held().empty());
        // Past all that the honest side has sent.
        Writer unsent;
        for (int ahead = 0; ahead < 100; ++ahead) {
            stream_.begin_packet(unsent, {});
            stream_.end_packet(1, false);
        }
    }

    void send(const std::function<void(Writer&)>& write_body, std::size_t copies = 1) {
        Writer out;
        stream_.begin_packet(out, {});
        out.write_bool(true);
        write_body(out);
        stream_.end_packet(out.bytes().size(), false);
        lane_.replace(0, {out.bytes().begin(), out.bytes().end()});
        for (; copies > 0; --copies) lane_.deliver_copy(0);
    }

private:
    sheaf::testing::PacketLane& lane_;
    sheaf::detail::PacketStream stream_{1};
};

/// `ada` has changed her client, so that it sends whatever she likes.
struct CrookedBank : Bank {
    using Piece = sheaf::detail::CallPiece;

    explicit CrookedBank(MatchOptions options = {})
        : Bank(std::move(options)), forger(ada.to_server(), [&] {
              copy().call<&Vault::tap>();
              ada.step();
          }) {
        // Her real client would take the acks of forged packets for a fault.
        ada.to_client().hold();
    }

    static std::size_t index_of(const sheaf::Object& target, const std::string& rpc) {
        const auto& rpcs = target.type().info().rpcs;
        return std::ranges::find(rpcs, rpc, &sheaf::detail::Rpc::name) - rpcs.begin();
    }
    void send_pieces(const std::vector<Piece>& pieces) {
        forger.send([&](Forger::Writer& out) {
            for (const Piece& piece : pieces) write_call_piece(out, piece);
            write_end_of_pieces(out);
        });
    }
    void send(const sheaf::detail::ServerCall& call, std::size_t times = 1) {
        Forger::Writer bits;
        write_server_call(bits, call);
        send_pieces(std::vector(times, Piece{.fragment = {.bits = bits.view()}}));
    }
    void call(const sheaf::Object& target, const std::string& rpc) {
        send({.target = {target.net_guid()}, .rpc = index_of(target, rpc)});
        match.step();
    }

    Forger forger;
};

}  // namespace bank
