#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/gameplay/player_controller.hpp>

#include <cstdint>

namespace sheaf {

/// The actor that a player controls. Its events run on the authority and on the owning client, after begin of play.
class SHEAF_CORE_API Pawn : public ModularActor {
    SHEAF_CLASS(Pawn, ModularActor);
    static void sheaf_describe(ClassBuilder<Self>& type);

public:
    /// Null on other players' clients, and if it is not a `T`.
    template <class T = PlayerController>
    T* controller() const {
        return cast<T>(sheaf_controller_.get().get());
    }
    /// Its player's state, on every side. Null if it has no player, or that is not a `T`.
    template <class T = PlayerState>
    T* player_state() const {
        return cast<T>(sheaf_player_state_.get().get());
    }

    /// Whether its controller and its player state are both here and playing, which on a client takes the player's own
    /// pawn. It is a condition for `on_ready`.
    [[nodiscard]] bool has_player() const;

protected:
    /// Called when `controller()` has changed, possibly to null.
    virtual void on_controller_changed() {}
    /// A controller has possessed it, perhaps the same one again.
    virtual void on_restarted() {}

private:
    friend class PlayerController;

    void sheaf_life_begins() override;
    void sheaf_life_ends(EndPlayReason reason) override;
    void sheaf_tell_changes();

    Replicated<Ref<PlayerController>> sheaf_controller_;
    Replicated<Ref<PlayerState>> sheaf_player_state_;
    Replicated<std::uint16_t> sheaf_restarts_ = 0;
    std::uint16_t sheaf_told_restarts_ = 0;
    std::uint64_t sheaf_told_controller_ = 0;
};

/// A component of a pawn. It gets the pawn's events after the pawn does.
class SHEAF_CORE_API PawnComponent : public Component {
    SHEAF_CLASS(PawnComponent, Component);
    static void sheaf_describe(ClassBuilder<Self>& type);

public:
    /// Null if it is not a `T`.
    template <class T = Pawn>
    T* pawn() const {
        return cast<T>(outer());
    }
    /// See `Pawn::has_player`.
    [[nodiscard]] bool has_player() const { return pawn()->has_player(); }

protected:
    virtual void on_controller_changed() {}
    virtual void on_restarted() {}

private:
    friend class Pawn;
};

}  // namespace sheaf
