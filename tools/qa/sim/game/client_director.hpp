#pragma once

#include "game/stage.hpp"

#include <functional>

namespace sim {

/// Plays one client's game at random: it calls the server and steers its pawn, also from inside its callbacks.
class ClientDirector {
public:
    /// Actions that the game cannot take by itself. The simulation supplies them.
    struct Powers {
        std::function<void()> leave;
        std::function<void()> tick_client;
    };

    /// The game's witness must have a listener.
    ClientDirector(sheaf::GameInstance& game, std::uint64_t seed, const Mix& mix, Tally& tally, Powers powers);
    ClientDirector(const ClientDirector&) = delete;
    ClientDirector& operator=(const ClientDirector&) = delete;
    ~ClientDirector() { stage_.witness.react = nullptr; }

    /// Call it between two of the client's ticks, once the client has a world.
    void take_turn();
    void call_server();

    /// While the director is not playing, callbacks trigger no actions.
    bool is_playing = false;

private:
    void react(Piece& piece, Hook hook);
    void call_server(Piece& piece, const sheaf::Ref<sheaf::Object>& about);
    void request(Piece& piece);

    Stage stage_;
    Powers powers_;
};

}  // namespace sim
