#pragma once

#include "chest.hpp"
#include "party.hpp"
#include "shop.hpp"

/// Plays for a `--bot`: it joins a party, then buys potions for the camp's chest for as long as it can.
class Bot : public HeroView {
    SHEAF_CLASS(Bot, HeroView);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.on_ready<&Self::join_party>().when<&Self::is_mine>().when<&Self::can_start>();
    }

    PartySubsystem* parties() const { return world()->find_actor<Realm>()->subsystem<PartySubsystem>(); }
    bool can_start() const { return game_instance()->local_players().front()->is_bot() && parties() != nullptr; }

    void join_party() {
        parties()->request<&PartySubsystem::join>("bots").then(*this, [this](const sheaf::Result<void>& joined) {
            if (!joined) log().info("the bot goes alone: " + joined.error());
            buy_potion();
        });
    }

    void buy_potion() {
        const ItemKind potion = engine().table<ItemDef>("items").find("potion");
        Shop& shop = *world()->find_actor<Shop>();
        shop.request<&Shop::buy>(potion).then(*this, [this](const sheaf::Result<sheaf::Ref<Item>>& bought) {
            bought ? stow(*bought) : rest(bought.error());
        });
    }

    void stow(const sheaf::Ref<Item>& potion) {
        Chest& chest = *world()->find_actor<Chest>();
        chest.request<&Chest::put>(potion).then(
            *this, [this](const sheaf::Result<void>& stowed) { stowed ? buy_potion() : rest(stowed.error()); });
    }

    void rest(const std::string& reason) const { log().info("the bot rests: " + reason); }
};
