#pragma once

#include "hero.hpp"

#include <algorithm>

struct Ware {
    ItemKind kind;
    int count = 0;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(kind), CEREAL_NVP(count));
    }
};

/// Sells what is on its shelf, and buys anything for half its price.
class Shop : public sheaf::Actor {
    SHEAF_CLASS(Shop, sheaf::Actor);

public:
    sheaf::ReplicatedArray<Ware> shelf;
    /// Stands for a list widget. The shelf's callbacks alone keep it up to date.
    std::vector<std::string> price_list;

    /// The buyer has the new item, and less gold, by the time that the answer names it.
    sheaf::Result<sheaf::Ref<Item>> buy(ItemKind kind) {
        Hero& hero = hero_of(*caller());
        const std::size_t place = place_of(kind);
        if (!hero.is_near(*this)) return sheaf::Error{"the shop is too far away"};
        if (place == shelf.size()) return sheaf::Error{"that is sold out"};
        if (hero.gold < kind->price) return sheaf::Error{"that costs " + std::to_string(kind->price) + " gold"};
        if (hero.bag->is_full()) return sheaf::Error{"there is no room for it"};

        if (--shelf.edit(place).count == 0) shelf.erase(place);
        hero.gold -= kind->price;
        // The buyer gets both changes with the answer anyway. This is for the party that looks on.
        world()->send_together(*this, hero);
        return sheaf::Ref(hero.bag->add(kind));
    }

    /// Answers with the gold that it paid.
    sheaf::Result<int> sell(const sheaf::Ref<Item>& item) {
        Hero& hero = hero_of(*caller());
        if (!hero.is_near(*this)) return sheaf::Error{"the shop is too far away"};
        if (!hero.bag->holds(item.get())) return sheaf::Error{"that is not yours to sell"};

        const int payment = item->kind->price / 2;
        restock(item->kind, 1);
        item->destroy();
        hero.earn(payment);
        world()->send_together(*this, hero);
        return payment;
    }

    void restock(ItemKind kind, std::uint8_t count) {
        if (const std::size_t place = place_of(kind); place < shelf.size())
            shelf.edit(place).count += count;
        else if (count > 0)
            shelf.push_back({kind, count});
    }

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().relevance(sheaf::Relevance::within(30));
        type.property<&Self::shelf>("shelf")
            .saved()
            .on_added<&Self::add_line>()
            .on_changed<&Self::change_line>()
            .on_removed<&Self::remove_line>();
        type.server_request<&Self::buy>("buy").open_to_all();
        type.server_request<&Self::sell>("sell").open_to_all();
        type.command<&Self::restock>("restock").help("Puts more of an item on the shop's shelf");
    }

    /// The shelf's size if it has none.
    std::size_t place_of(ItemKind kind) const {
        return static_cast<std::size_t>(std::ranges::find(shelf, kind, &Ware::kind) - shelf.begin());
    }

    static std::string line_for(const Ware& ware) {
        return ware.kind->title + ": " + std::to_string(ware.count) + " at " + std::to_string(ware.kind->price);
    }
    auto line_at(std::size_t index) { return price_list.begin() + static_cast<std::ptrdiff_t>(index); }
    void add_line(std::size_t index, const Ware& ware) { price_list.insert(line_at(index), line_for(ware)); }
    void change_line(std::size_t index, const Ware& ware, const Ware& /*before*/) { *line_at(index) = line_for(ware); }
    void remove_line(std::size_t index, const Ware& /*ware*/) { price_list.erase(line_at(index)); }
};
