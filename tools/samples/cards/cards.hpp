#pragma once

#include <sheaf/sheaf.hpp>

#include <cstdint>

/// A player. Everybody sees the tricks won; the hand goes to its owner alone.
class Seat : public sheaf::Actor {
    SHEAF_CLASS(Seat, sheaf::Actor);

public:
    sheaf::ReplicatedArray<int> hand;
    sheaf::Replicated<int> tricks = 0;

    /// A server RPC, which only the seat's owner may call.
    void play(int card);

private:
    static void describe(sheaf::ClassBuilder<Self>& type);
    bool may_play(int card);
    void on_tick(sheaf::Seconds delta) override;
};

/// The family of subsystems that a Table holds.
class TableSubsystem : public sheaf::GameSubsystem {
    SHEAF_CLASS(TableSubsystem, sheaf::GameSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.abstract(); }
};

/// On the server alone, so that no client can learn the order of the cards.
class DeckSubsystem : public TableSubsystem {
    SHEAF_CLASS(DeckSubsystem, TableSubsystem);

public:
    /// Shuffles, and gives each seat a new hand.
    void deal(const std::vector<Seat*>& seats);

private:
    static void describe(sheaf::ClassBuilder<Self>& type) { type.server_only().field<&Self::deals_>("deals"); }

    std::uint64_t deals_ = 0;  ///< It is listed so that a reload carries it, and no deal comes twice.
};

/// Whose turn it is, and the card that the other player has led.
class TurnSubsystem : public TableSubsystem {
    SHEAF_CLASS(TurnSubsystem, TableSubsystem);

public:
    sheaf::Replicated<sheaf::Ref<Seat>> to_play;
    sheaf::Replicated<int> led = 0;  ///< Zero until a card is led.

    /// Deals, if both seats are taken.
    void start_round();
    /// Lays the card of the player whose turn it is. The second card decides the trick, and its winner leads.
    void lay(int card);

private:
    static void describe(sheaf::ClassBuilder<Self>& type);
    void announce(const std::string& news) { log().info(news); }
};

/// While it is at the table, the lower card wins. content/features/lowball.toml adds it.
class LowballSubsystem : public TableSubsystem {
    SHEAF_CLASS(LowballSubsystem, TableSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
    bool should_create(const sheaf::Object& /*outer*/) const override { return false; }
};

/// The Manager. content/levels/parlour.toml places one.
class Table : public sheaf::ManagerActor<TableSubsystem> {
    SHEAF_CLASS(Table, sheaf::ManagerActor<TableSubsystem>);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

/// Seats two players, and refuses a third.
class CardsMode : public sheaf::GameMode {
    SHEAF_CLASS(CardsMode, sheaf::GameMode);
    void on_login_request(sheaf::LoginRequest& request) override;
    void on_login(sheaf::PlayerController& controller) override;
    void on_logout(sheaf::PlayerController& controller) override;
};

SHEAF_DECLARE_MODULE(cards);
