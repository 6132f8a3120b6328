#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/gameplay/player_state.hpp>

#include <cstdint>

namespace sheaf {

class LocalPlayer;
class Pawn;

/// Represents a player's input. It exists only on the authority and on that player's client; put input RPCs here.
class SHEAF_CORE_API PlayerController : public ModularActor {
    SHEAF_CLASS(PlayerController, ModularActor);
    static void sheaf_describe(ClassBuilder<Self>& type);

public:
    /// Null if it has none, or that is not a `T`.
    template <class T = Pawn>
    T* pawn() const {
        return cast<T>(sheaf_pawn_object());
    }
    template <class T = PlayerState>
    T* player_state() const {
        return cast<T>(sheaf_player_state_.get().get());
    }
    /// True from `on_player_received` on.
    bool has_player() const { return sheaf_has_player_; }
    /// The player in this process whose controller it is. Null in any other process, and once that player is removed.
    [[nodiscard]] LocalPlayer* local_player() const;

    /// Takes the pawn from any other controller, becomes its owner, and makes it the player's view target.
    /// Throws `std::logic_error` on a client.
    void possess(Pawn& pawn);
    /// Releases the pawn, which stays in the world without an owner. The player's view stays at its last location.
    void unpossess();

protected:
    /// Called once after begin of play: on the authority when it has a connection, and on that connection's client.
    virtual void on_player_received() {}
    /// Called on every tick, before any `on_tick`, but only in the player's own process. Read input here.
    virtual void on_player_tick(Seconds /*delta*/) {}
    /// Called when `pawn()` has changed, possibly to null.
    virtual void on_pawn_changed() {}

    /// An override must call this version, if the owning connection can change after begin of play.
    void on_ownership_changed() override;

private:
    friend class GameMode;
    friend class Pawn;

    void sheaf_life_begins() override;
    void sheaf_life_ends(EndPlayReason reason) override;
    Object* sheaf_pawn_object() const;
    Pawn* sheaf_release_pawn();
    void sheaf_disown(Pawn& previous);
    void sheaf_follow_player();
    void sheaf_tell_changes();

    Replicated<Ref<Pawn>> sheaf_pawn_;
    Replicated<Ref<PlayerState>> sheaf_player_state_;
    Replicated<std::uint32_t> sheaf_login_number_ = 0;  ///< Which of its client's players it belongs to.
    Subscription sheaf_player_ticks_;
    std::uint64_t sheaf_told_pawn_ = 0;
    bool sheaf_has_player_ = false;
};

/// A component of a player controller. It gets the controller's events after the controller does.
class SHEAF_CORE_API ControllerComponent : public Component {
    SHEAF_CLASS(ControllerComponent, Component);
    static void sheaf_describe(ClassBuilder<Self>& type);

public:
    /// Null if it is not a `T`.
    template <class T = PlayerController>
    T* controller() const {
        return cast<T>(outer());
    }

protected:
    /// Called once. If the controller already has its player, the call comes right after this component's begin of
    /// play.
    virtual void on_player_received() {}
    virtual void on_player_tick(Seconds /*delta*/) {}
    virtual void on_pawn_changed() {}

private:
    friend class PlayerController;

    void sheaf_life_begins() override;
    void sheaf_receive_player();

    bool sheaf_has_player_ = false;
};

}  // namespace sheaf
