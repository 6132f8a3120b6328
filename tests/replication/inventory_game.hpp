#pragma once

#include "sample_game.hpp"

#include <functional>

/// A bag of items, whose every callback reports what it can see. Any callback also runs its side's `Hook`.
namespace sample {

class Hook : public sheaf::EngineSubsystem {
    SHEAF_CLASS(Hook, sheaf::EngineSubsystem);

public:
    std::function<void(sheaf::Object& object, const std::string& callback)> run;
};

/// Notes the callback with the names of the items that its bag lists, as in `begin axe [axe]`.
void report(sheaf::Object& object, const std::string& callback);

class Item : public sheaf::Component {
    SHEAF_CLASS(Item, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::name>("name");
        type.property<&Self::wear>("wear").on_rep<&Self::on_wear>();
        type.multicast_rpc<&Self::use>("use").reliable();
    }

public:
    Replicated<std::string> name;
    Replicated<int> wear = 0;
    void use() { report(*this, "use " + *name + " worn " + std::to_string(wear)); }

private:
    void on_begin_play() override { report(*this, "begin " + *name); }
    void on_end_play(sheaf::EndPlayReason reason) override {
        report(*this, (reason == sheaf::EndPlayReason::irrelevant ? "hide " : "end ") + *name);
    }
    void on_wear() { report(*this, "wear " + *name); }
};

class Bag : public sheaf::Actor {
    SHEAF_CLASS(Bag, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::gold>("gold").on_rep<&Self::on_gold>();
        type.property<&Self::pin>("pin").owner_only().on_rep<&Self::on_pin>();
        type.property<&Self::orders>("orders")
            .group_only()
            .on_added<&Self::on_order_added>()
            .on_removed<&Self::on_order_removed>();
        type.multicast_rpc<&Self::shake>("shake").reliable();
    }

public:
    Replicated<int> gold = 0;
    Replicated<int> pin = 0;
    sheaf::ReplicatedArray<std::string> orders;

    void shake() { report(*this, "shake"); }
    Item& add(const std::string& item_name) {
        return add_component<Item>([&](Item& item) { item.name = item_name; });
    }

private:
    void on_gold() { report(*this, "gold"); }
    void on_pin() { report(*this, "pin"); }
    void on_order_added(const std::string& order) { report(*this, "order " + order); }
    void on_order_removed(const std::string& order) { report(*this, "no order " + order); }
    void on_ownership_changed() override { report(*this, is_locally_owned() ? "mine" : "not mine"); }
};

sheaf::ModuleDefinition inventory_module();

inline sheaf::testing::MatchOptions with_inventory() {
    return {.modules = {game_module(), inventory_module()}};
}

}  // namespace sample
