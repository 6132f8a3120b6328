// A real server with a real client, bob. Its other client, ada, is the input.

#include "session/recording.hpp"
#include "session/scripted_peer.hpp"
#include "target.hpp"

#include <sheaf/core/detail/lifecycle.hpp>

namespace sheaf::fuzz {
namespace {

std::size_t count_objects(const Object& object) {
    if (object.is_a<Connection>()) return 0;
    std::size_t count = 1;
    detail::for_each_inner(object, [&](const Object& inner) { count += count_objects(inner); });
    return count;
}

/// A match whose course does not depend on ada.
class Yard {
public:
    /// A feature makes the server shake hands a second time.
    Yard(bool adds_feature, bool is_traced)
        : side({.level = "yard"}, is_traced), bob_("bob", side.network), adds_feature_(adds_feature) {
        side.server.world().spawn<Crate>();
    }

    void step() {
        // So that there are always packets to ack.
        door().count = ++steps_;
        if (adds_feature_ && steps_ == feature_step) side.server.execute("feature activate gears");
        side.step();
        bob_.step();
    }

    /// Requires that bob plays on, and returns all of the server's state that no client may change.
    std::string finish() {
        while (steps_ < (adds_feature_ ? feature_step + 2 : 0) || !bob_.client.is_settled()) {
            require(!bob_.client.disconnection(), "the honest client was disconnected");
            step();
        }
        door().count = 0;
        crate_named(*bob_.client.world(), "bob").call<&Crate::order>(1);
        bob_.step();
        side.step();
        bob_.step();
        require(crate_named(*bob_.client.world(), "door").count == 0, "the honest client was not updated");
        require(calls_by("bob") == 1, "the honest client's call did not run once");
        side.check();
        bob_.check();

        std::size_t objects = 0;
        for (const Package* package : side.server.engine().packages()) objects += count_objects(*package);
        // The first line has the tick, and the last who sees what.
        const std::string dump = side.server.dump_state();
        return std::to_string(objects) + dump.substr(dump.find('\n'), dump.rfind("\n]") - dump.find('\n'));
    }

    std::size_t calls_by(const std::string& player) const {
        return side.server.engine().subsystem<Witness>()->calls[player];
    }

    ServerSide side;

private:
    static constexpr int feature_step = 6;

    Crate& door() const { return crate_named(side.server.world(), "door"); }

    ClientSide bob_;
    bool adds_feature_;
    int steps_ = 0;
};

void make_calls(Recording& match) {
    World& world = *match.ada.client.world();
    Crate& own = crate_named(world, "ada");
    Crate& spawned = *world.actors<Crate>().back();
    own.call<&Crate::order>(5);
    own.call<&Crate::order>(-5);
    own.request<&Crate::weigh>(5);
    own.request<&Crate::weigh>(-5);
    own.call<&Crate::steer>(Vec3(1, 2, 3));
    own.gear->call<&Gear::crank>(2);
    world.subsystem<Weather>()->call<&Weather::vote>(true);
    match.step();
    // The client was never sent the vault, and so names it by its path.
    spawned.call<&Crate::post>(full_parcel(own), Ref<Object>(crate_named(world, "vault").gear));
    match.step();
    crate_named(world, "door").call<&Crate::post>(Parcel{.label = {std::string(1500, 'x')}}, Ref<Object>(world));
    match.step(2);
}

void come_and_go(Recording& match) {
    GameInstance& game = *match.ada.client.game();
    log_in_secondaries(game);
    match.step(2);
    require(game.local_players().back()->player_name() == "cy" && game.local_players().back()->is_logged_in(),
            "the real client's secondary player did not log in");
    game.remove_local_player(*game.local_players().back());
    match.step(2);
}

/// What ada really sent in a match, and the state in which that left the server.
struct HonestMatch {
    explicit HonestMatch(bool adds_feature) {
        Yard yard(adds_feature, false);
        Recording match(yard.side.network, [&] { yard.step(); });
        make_calls(match);
        require(yard.calls_by("ada") == 7, "the real client's calls did not all run");
        if (adds_feature) come_and_go(match);
        match.ada.client.leave();
        match.step();
        to_server = match.to_server;
        state = yard.finish();
    }

    Transcript to_server;
    std::string state;
};

template <Event::Kind Edited>
const HonestMatch& honest_match() {
    static const HonestMatch match(Edited == Event::Kind::message);
    return match;
}

template <Event::Kind Edited>
bool run_server(std::string_view input) {
    Yard yard(Edited == Event::Kind::message, (Setting(input).flags & Setting::traced) != 0);
    std::unique_ptr<detail::Transport> transport = yard.side.network.connect();
    ScriptedPeer ada(std::move(transport), yard.side.network.to_server(1), input);
    ada.play(honest_match<Edited>().to_server, Edited, [&] { yard.step(); });
    require(yard.finish() == honest_match<Edited>().state, "a client changed a property or made an object");
    return !ada.was_refused();
}

template <Event::Kind Edited>
Inputs server_seeds() {
    Inputs seeds;
    add_session_seeds(honest_match<Edited>().to_server, 0, Edited, seeds);
    return seeds;
}

}  // namespace

Target server_packets_target() {
    return {"server_packets", Syntax::bits, run_server<Event::Kind::packet>, server_seeds<Event::Kind::packet>};
}

Target server_handshake_target() {
    return {"server_handshake", Syntax::bits, run_server<Event::Kind::message>, server_seeds<Event::Kind::message>};
}

}  // namespace sheaf::fuzz
