#pragma once

#include "game/stage.hpp"

/// What the server's game does to values, and the calls that it makes.
namespace sim::actions {

void write(Stage& stage, Piece& piece);
void move(Stage& stage, sheaf::Actor& actor);
// These need a piece with cargo.
void edit_container(Stage& stage, Piece& piece);
void refer(Stage& stage, Piece& piece);
void write_large(Stage& stage, Piece& piece);
void call_clients(Stage& stage, Piece& piece, const sheaf::Ref<sheaf::Object>& about);
void flood(Stage& stage, Piece& piece);

/// In either direction.
sheaf::CallResult call(Stage& stage, Piece& piece, Rpc rpc, Parcel parcel = {}, sheaf::Connection* addressee = nullptr);

}  // namespace sim::actions
