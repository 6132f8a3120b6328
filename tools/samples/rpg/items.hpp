#pragma once

#include <sheaf/serialize.hpp>
#include <sheaf/sheaf.hpp>

/// A row of content/tables/items.toml.
struct ItemDef {
    std::string title;
    int price = 0;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(title), CEREAL_NVP(price));
    }
};

using ItemKind = sheaf::Row<ItemDef>;

/// One thing in a bag. It stays the same object, on every side, as it moves from bag to bag.
class Item : public sheaf::Object {
    SHEAF_CLASS(Item, sheaf::Object);

public:
    sheaf::Replicated<ItemKind> kind;

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().saved();
        type.property<&Self::kind>("kind").initial_only().saved();
    }
};

/// The outer of a hero's or a chest's items. Only the server changes it.
class Bag : public sheaf::Component {
    SHEAF_CLASS(Bag, sheaf::Component);

public:
    std::size_t slots = 6;

    std::vector<Item*> items() const { return inners<Item>(); }
    bool is_full() const { return items().size() >= slots; }
    /// `item` may be null, as a reference from a client may.
    bool holds(const Item* item) const { return item != nullptr && item->outer() == this && !item->is_destroying(); }

    /// The caller sees to it that there is room.
    Item& add(ItemKind kind) {
        return create_subobject<Item>([kind](Item& item) { item.kind = kind; });
    }

    /// No client that sees both bags ever finds the item in both, or in neither.
    sheaf::Result<void> pass(Item* item, Bag& other) const {
        if (!holds(item)) return sheaf::Error{"the item is no longer there"};
        if (other.is_full()) return sheaf::Error{"there is no room for it"};
        item->move_to(other);
        return {};
    }

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().field<&Self::slots>("slots");
        type.invariant<&Self::fits_its_items>("not overfull");
    }

    bool fits_its_items() const { return items().size() <= slots; }
};
