#pragma once

#include "game/classes.hpp"
#include "game/mix.hpp"
#include "game/tally.hpp"

#include <string>
#include <vector>

namespace sim {

/// Plays the game at random. It tells the listener of each side what it calls and removes there.
class Director {
public:
    Director(std::uint64_t seed, const Mix& mix, Tally& tally) : dice_(seed), mix_(mix), tally_(tally) {}

    /// One tick's turn. The server's witness must have a listener.
    void play_server(sheaf::GameInstance& game);
    /// The same for a client, which can only call.
    void play_client(sheaf::GameInstance& game);

private:
    void enter(sheaf::GameInstance& game);
    void populate();
    void act(Action action);

    // What to act on. Each is null if there is none.
    sheaf::Actor* any_actor();
    Piece* any_piece();
    Piece* any_laden_piece();
    Gearbox* any_gearbox();
    sheaf::Connection* any_connection();
    /// Only older actors lead and own, so there is no cycle.
    sheaf::Actor* any_older_than(const sheaf::Actor& actor);
    sheaf::Vec3 anywhere();
    std::string any_group();

    // Values.
    void write(Piece& piece);
    void write_number(Piece& piece);
    void move(sheaf::Actor& actor);
    void edit_container(Piece& piece);
    void write_large(Piece& piece);
    void stir_crowd();
    std::string any_text(std::size_t size);

    // Interest.
    void change_owner(sheaf::Actor& actor);
    void change_group(sheaf::Actor& actor);
    void change_relevance(sheaf::Actor& actor);
    void change_visibility(Gearbox& box);

    // Objects.
    void spawn();
    sheaf::Actor& spawn_drone(int kind);
    void add_part();
    void remove_part(Gearbox& box);
    void destroy(sheaf::Actor& actor);
    void switch_feature();

    // Calls.
    sheaf::CallResult call(Piece& piece, Rpc rpc, std::size_t padding, sheaf::Connection* addressee = nullptr);
    void call_clients(Piece& piece);
    void flood(Piece& piece);

    Dice dice_;
    Mix mix_;
    Tally& tally_;
    sheaf::Ref<sheaf::World> populated_;
    sheaf::Ref<Pulse> pulse_;
    std::vector<sheaf::Ref<sheaf::Actor>> crowd_;
    /// The last one acted on, which is likely to be next: most faults need several things to happen to one actor.
    sheaf::Ref<sheaf::Actor> favourite_;
    std::vector<Action> removals_;

    // The side whose turn it is.
    sheaf::GameInstance* game_ = nullptr;
    sheaf::World* world_ = nullptr;
    Witness* witness_ = nullptr;
};

}  // namespace sim
