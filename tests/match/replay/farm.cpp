#include "farm.hpp"

namespace farm {
namespace {

std::vector<sheaf::LevelDescription> levels() {
    const auto stock_up = [](sheaf::Actor& barn) { static_cast<Barn&>(barn).hay = 7; };
    return {{.name = "yard", .actors = {{"red", "Barn", stock_up}, {"old", "Barn"}}},
            {.name = "meadow", .actors = {{"shed", "Barn"}}}};
}

Barn& barn_named(const sheaf::World& world, const std::string& name) {
    return *sheaf::cast<Barn>(world.level().find_placed(name));
}

void hatch(sheaf::World& world) {
    world.spawn<Hen>([&](Hen& hen) {
        hen.secret = "lays at dawn";
        hen.pedigree = Pedigree{"silkie", 1.25, {-3, 300}};
        hen.home = Ref<sheaf::Actor>(&barn_named(world, "old"));
        hen.chicks.push_back("pip");
    });
}

void play_in_the_yard(sheaf::World& world, int tick) {
    if (tick == 1) hatch(world);
    Hen& hen = *world.find_actor<Hen>();
    Barn& red = barn_named(world, "red");
    hen.eggs = tick;
    hen.hunger = 0.25F * static_cast<float>(tick);
    if (tick % 10 == 0) hen.chicks.push_back("chick " + std::to_string(tick));
    if (tick % 10 == 5) red.stock.set("corn", tick);
    if (tick == 3) hen.create_subobject<Bell>().rings = true;
    if (tick == 4) world.spawn<Fox>().create_subobject<Bell>();
    if (tick == 5) hen.call<&Hen::cluck>("hello", Ref<sheaf::Actor>(&red));
    if (tick == 6) hen.call<&Hen::flap>(2);
    if (tick == 12) barn_named(world, "old").destroy();
    if (tick == 14) red.bell->destroy();
    if (tick == 16) hen.chicks.erase(0);
    if (tick == 33) hen.component<Bell>()->destroy();
    if (tick == 40) hen.call<&Hen::cluck>("goodbye", Ref<sheaf::Actor>(&red));
}

}  // namespace

void Barn::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated().default_subobject<&Self::bell>("bell");
    type.property<&Self::hay>("hay");
    type.property<&Self::stock>("stock");
}

void Hen::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated().relevance({.rule = sheaf::Relevance::Rule::owner_only});
    type.property<&Self::eggs>("eggs").range(0, 100).on_rep<&Self::on_eggs>();
    type.property<&Self::hunger>("hunger").range(0, 50).precision(0.25);
    type.property<&Self::secret>("secret").owner_only();
    type.property<&Self::pedigree>("pedigree");
    type.property<&Self::home>("home");
    type.property<&Self::chicks>("chicks");
    type.multicast_rpc<&Self::cluck>("cluck").reliable();
    type.multicast_rpc<&Self::flap>("flap");
}

void Hen::on_begin_play() {
    ++find_subsystem<Diary>()->lives;
}

void Hen::on_end_play(sheaf::EndPlayReason /*reason*/) {
    --find_subsystem<Diary>()->lives;
}

void Hen::on_eggs(int previous) {
    if (eggs == 5) find_subsystem<Diary>()->lines.push_back("eggs from " + std::to_string(previous) + " to 5");
}

void Hen::cluck(const std::string& word, Ref<sheaf::Actor> at) {
    find_subsystem<Diary>()->lines.push_back(word + " to " + (at ? at->name() : "nobody"));
}

void Hen::flap(int times) {
    find_subsystem<Diary>()->lines.push_back("flap " + std::to_string(times));
}

SHEAF_MODULE(farm, module) {
    module.add<Diary, Bell, Barn, Hen, Fox, Ledger>();
}

sheaf::ReplayOptions replay_of(const std::string& file) {
    return {.file = file, .modules = {farm_module()}, .levels = levels()};
}

Season::Season() : Recording({.modules = {farm_module()}, .levels = levels()}) {
    for (int tick = 1; tick <= 60; ++tick) {
        if (tick <= 40) play_in_the_yard(match->world(), tick);
        if (tick == 40) match->game().travel(levels().back());
        if (tick == 50) barn_named(match->world(), "shed").hay = 99;
        match->game().subsystem<Ledger>()->days += 1;
        match->step();
        keep_dump();
    }
    finish();
}

}  // namespace farm
