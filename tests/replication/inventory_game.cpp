#include "inventory_game.hpp"

namespace sample {

void report(sheaf::Object& object, const std::string& callback) {
    const sheaf::Object& bag = object.is_a<Bag>() ? object : *object.outer();
    std::string items;
    for (const Item* item : bag.inners<Item>()) items += (items.empty() ? "" : " ") + *item->name;
    note(object, callback + " [" + items + "]");
    if (const Hook* hook = object.find_subsystem<Hook>(); hook != nullptr && hook->run) hook->run(object, callback);
}

SHEAF_MODULE(inventory, module) {
    module.add<Hook, Item, Bag>();
}

}  // namespace sample
