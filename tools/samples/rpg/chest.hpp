#pragma once

#include "hero.hpp"

/// A bag that anybody nearby may use. If two players reach for one item, the second is told that it is gone.
class Chest : public sheaf::Actor {
    SHEAF_CLASS(Chest, sheaf::Actor);

public:
    sheaf::Ref<Bag> bag;

    sheaf::Result<void> take(const sheaf::Ref<Item>& item) const {
        return bag->pass(item.get(), *hero_of(*caller()).bag);
    }
    sheaf::Result<void> put(const sheaf::Ref<Item>& item) const {
        return hero_of(*caller()).bag->pass(item.get(), *bag);
    }
    sheaf::Result<void> take_all() const {
        for (Item* item : bag->items())
            if (sheaf::Result<void> taken = take(item); !taken) return taken;
        return {};
    }

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().relevance(sheaf::Relevance::within(30));
        type.default_subobject<&Self::bag>("bag").field<&Self::loot_>("loot");
        type.server_request<&Self::take>("take").open_to_all().validate<&Self::may_handle>();
        type.server_request<&Self::put>("put").open_to_all().validate<&Self::may_handle>();
        type.server_request<&Self::take_all>("take_all").open_to_all().validate<&Self::is_caller_near>();
    }

    void on_begin_play() override {
        // After a restart or a reload, the bag holds what the players left in it.
        if (!has_authority() || is_restored()) return;
        for (const ItemKind kind : loot_) bag->add(kind);
    }

    bool is_caller_near() const { return hero_of(*caller()).is_near(*this); }
    bool may_handle(const sheaf::Ref<Item>& /*item*/) const { return is_caller_near(); }

    std::vector<ItemKind> loot_;
};
