// A real client, whose server is the input.

#include "session/scenes.hpp"
#include "session/scripted_peer.hpp"
#include "session/sides.hpp"
#include "target.hpp"

#include <sheaf/readers/json_reader.hpp>

namespace sheaf::fuzz {
namespace {

template <Event::Kind Edited>
bool run_client(std::string_view input) {
    const Setting setting(input);
    const bool is_traced = (setting.flags & Setting::traced) != 0;
    detail::MemoryNetwork network;
    std::unique_ptr<detail::Transport> listener = network.listen();
    ClientSide ada("ada", network, is_traced);
    // So that the server's answers about secondary players are in turn.
    const ScopedSubscription on_started = ada.client.game_started().subscribe(log_in_secondaries);
    ScriptedPeer server(std::move(listener), network.to_client(0), input);

    server.play(scenes()[setting.session % scenes().size()].to_client, Edited, [&] { ada.step(); });
    ada.check();
    if (is_traced) {
        std::string error;
        require(detail::parse_json(ada.client.dump_state(), error).has_value(), "the client's dump is not JSON");
        require_plain_text(ada.client.tree());
    }
    const std::optional<Disconnection>& end = ada.client.disconnection();
    return !end || !end->is_failure();
}

template <Event::Kind Edited>
Inputs client_seeds() {
    Inputs seeds;
    for (std::size_t i = 0; i < scenes().size(); ++i) add_session_seeds(scenes()[i].to_client, i, Edited, seeds);
    return seeds;
}

}  // namespace

Target client_packets_target() {
    return {"client_packets", Syntax::bits, run_client<Event::Kind::packet>, client_seeds<Event::Kind::packet>};
}

Target client_handshake_target() {
    return {"client_handshake", Syntax::bits, run_client<Event::Kind::message>, client_seeds<Event::Kind::message>};
}

}  // namespace sheaf::fuzz
