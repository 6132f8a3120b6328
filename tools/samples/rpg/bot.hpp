#pragma once

#include "chest.hpp"
#include "dungeon.hpp"
#include "party.hpp"
#include "shop.hpp"

/// Plays for a `--bot`: it joins a party, buys potions for the camp's chest for as long as it can, and then loots the
/// dungeon. A reload makes it anew, so it begins with whatever fits the place where its hero stands.
class Bot : public HeroView {
    SHEAF_CLASS(Bot, HeroView);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.on_ready<&Self::join_party>().when<&Self::can_play>().when<&Self::may_shop>();
        type.on_ready<&Self::loot>().when<&Self::can_play>().when<&Self::is_in_dungeon>();
    }

    PartySubsystem* parties() const { return world()->find_actor<Realm>()->subsystem<PartySubsystem>(); }
    bool can_play() const {
        return is_mine() && game_instance()->local_players().front()->is_bot() && parties() != nullptr;
    }
    bool is_in_dungeon() const { return hero().level().is_added(); }
    bool may_shop() const { return !is_in_dungeon() && !has_looted_; }

    template <class T>
    T& nearby() const {
        return *hero().level().find_inner<T>();
    }

    void join_party() {
        parties()->request<&PartySubsystem::join>("bots").then(*this, [this](const sheaf::Result<void>& joined) {
            if (!joined) log().info("the bot goes alone: " + joined.error());
            buy_potion();
        });
    }

    void buy_potion() {
        if (!may_shop()) return;
        const ItemKind potion = engine().table<ItemDef>("items").find("potion");
        nearby<Shop>().request<&Shop::buy>(potion).then(*this, [this](const sheaf::Result<sheaf::Ref<Item>>& bought) {
            bought ? stow(*bought) : set_out(bought.error());
        });
    }

    void stow(const sheaf::Ref<Item>& potion) {
        nearby<Chest>().request<&Chest::put>(potion).then(
            *this, [this](const sheaf::Result<void>& stowed) { stowed ? buy_potion() : set_out(stowed.error()); });
    }

    void set_out(const std::string& reason) {
        log().info("the bot sets out: " + reason);
        world()->find_actor<Entrance>()->request<&Entrance::enter>().then(
            *this, [this](const sheaf::Result<void>& entered) {
                if (!entered) log().info("the bot rests: " + entered.error());
            });
    }

    /// The server runs a client's requests in order, so the second need not wait for the first one's answer.
    void loot() {
        has_looted_ = true;
        nearby<Chest>().request<&Chest::take_all>();
        nearby<Exit>().request<&Exit::leave>().then(*this, [this](const sheaf::Result<void>& left) {
            log().info("the bot rests: " + (left ? "it is back from the dungeon" : left.error()));
        });
    }

    bool has_looted_ = false;
};
