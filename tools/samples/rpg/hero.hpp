#pragma once

#include "items.hpp"

inline constexpr int max_gold = 1'000'000;

/// A row of content/tables/callings.toml: what a player may choose to be.
struct Calling {
    std::vector<ItemKind> kit;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(kit));
    }
};

/// A hero's bag. To anybody outside the hero's party it looks empty.
class Backpack : public Bag {
    SHEAF_CLASS(Backpack, Bag);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.visibility(sheaf::GroupOnly("party").and_owner()); }
};

/// It is saved under its player's name, with its place, its groups and all in its bag, and is back at their login.
class Hero : public sheaf::Pawn {
    SHEAF_CLASS(Hero, sheaf::Pawn);

public:
    sheaf::Ref<Backpack> bag;
    sheaf::Replicated<sheaf::Row<Calling>> calling;
    sheaf::Replicated<int> gold = 0;  ///< The hero's player and guild see it.

    /// A server RPC, which takes one stride.
    void step_to(sheaf::Vec3 place) { location = place; }
    bool can_reach(sheaf::Vec3 place) const;
    /// Copies of one dungeon overlap, so the place alone does not tell.
    bool is_near(const sheaf::Actor& other) const { return other.outer() == outer() && can_reach(other.location); }
    void earn(int amount) { gold = std::min(gold + amount, max_gold); }

    /// The camp, or a dungeon.
    sheaf::Level& level() const { return *find_outer<sheaf::Level>(); }
    void return_to_camp();

    /// Puts the hero and its player into a party or a guild, and out of their last one. No name means none.
    void enlist(const std::string& kind, const std::string& name);
    /// The name that `enlist` was given.
    std::string enlisted_in(const std::string& kind) const;

private:
    static void describe(sheaf::ClassBuilder<Self>& type);
    void on_begin_play() override;
    void on_end_play(sheaf::EndPlayReason reason) override;
    void share_groups_with_player(bool is_shared) const;
    bool has_lawful_gold() const { return gold >= 0 && gold <= max_gold; }
};

/// A part of a hero that works only where its own player sits.
class HeroView : public sheaf::PawnComponent {
    SHEAF_CLASS(HeroView, sheaf::PawnComponent);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.abstract().client_only(); }

protected:
    Hero& hero() const { return *pawn<Hero>(); }
    bool is_mine() const { return has_player() && hero().is_locally_owned(); }
};

/// On the server, where each player has a hero.
Hero& hero_of(const sheaf::Connection& player);
