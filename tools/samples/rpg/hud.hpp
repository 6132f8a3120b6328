#pragma once

#include "hero.hpp"

/// Stands for a user interface: it logs what a screen would show. It never ticks.
class Hud : public HeroView {
    SHEAF_CLASS(Hud, HeroView);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.on_ready<&Self::open>().when<&Self::is_mine>(); }

    /// The hero, its controller and its player state have all arrived, in whatever order.
    void open() {
        const std::string& player = hero().player_state()->player_name;
        log().info("welcome, " + player + " the " + std::string(hero().calling.get().name()));

        const Bag& bag = *hero().bag;
        for (const Item* item : bag.items()) show("you have ", *item);
        bag.inner_added().subscribe(*this, [this](const sheaf::Object& item) { show("you gain ", item); });
        bag.inner_removed().subscribe(*this, [this](const sheaf::Object& item) { show("you part with ", item); });
    }

    void show(const std::string& news, const sheaf::Object& item) const {
        log().info(news + sheaf::cast<Item>(&item)->kind->title);
    }
};
