#pragma once

#include "hero.hpp"
#include "realm.hpp"

/// An item that one hero will sell to another. The buyer owns the offer, so nobody else sees it or can accept it.
class Offer : public sheaf::Actor {
    SHEAF_CLASS(Offer, sheaf::Actor);

public:
    sheaf::Replicated<sheaf::Ref<Hero>> seller;
    sheaf::Replicated<ItemKind> kind;
    sheaf::Replicated<int> price = 0;
    sheaf::Ref<Item> item;  ///< On the server alone, since the buyer may not see into the seller's bag.

    /// The answer comes although this destroys the offer.
    sheaf::Result<void> accept() {
        Hero& buyer = hero_of(*caller());
        if (!seller) return sheaf::Error{"the seller has left"};
        if (buyer.gold < price) return sheaf::Error{"that costs " + std::to_string(price) + " gold"};
        // The move sends both heroes together, and so their gold too.
        if (sheaf::Result<void> passed = seller->bag->pass(item.get(), *buyer.bag); !passed) return passed;
        buyer.gold -= price;
        seller->earn(price);
        destroy();
        return {};
    }

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().initial_only().relevance(sheaf::Relevance::owner_only());
        type.property<&Self::seller>("seller");
        type.property<&Self::kind>("kind");
        type.property<&Self::price>("price").range(0, max_gold);
        // A reload carries only the members that are listed.
        type.field<&Self::item>("item");
        type.server_request<&Self::accept>("accept");
    }

    void on_begin_play() override {
        if (has_authority()) set_timer(30s, [this] { destroy(); });
    }
};

class TradeSubsystem : public RealmSubsystem {
    SHEAF_CLASS(TradeSubsystem, RealmSubsystem);

public:
    /// A hero has one offer open at a time, so this withdraws the caller's last.
    sheaf::Result<void> offer(const sheaf::Ref<Item>& item, const sheaf::Ref<Hero>& buyer, int price) const {
        Hero& seller = hero_of(*caller());
        if (!seller.bag->holds(item.get())) return sheaf::Error{"that is not yours to sell"};
        if (!buyer || buyer == &seller || !seller.is_near(*buyer)) return sheaf::Error{"no buyer is near"};
        if (price < 0 || price > max_gold) return sheaf::Error{"that is no price"};

        for (Offer* older : world()->actors<Offer>())
            if (older->seller == &seller) older->destroy();
        world()->spawn<Offer>(buyer.get(), [&](Offer& made) {
            made.seller = &seller;
            made.kind = item->kind;
            made.price = price;
            made.item = item;
        });
        return {};
    }

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().server_request<&Self::offer>("offer").open_to_all();
    }
};
