#include "dungeon.hpp"

void Entrance::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated().field<&Self::leads_to_>("leads_to");
    type.server_request<&Self::enter>("enter").open_to_all();
}

sheaf::Result<void> Entrance::enter() const {
    Hero& hero = hero_of(*caller());
    if (!hero.is_near(*this)) return sheaf::Error{"the entrance is too far away"};
    if (hero.group("party").empty()) return sheaf::Error{"only a party may enter"};

    sheaf::Level& dungeon = dungeon_of(std::string(hero.group("party")));
    hero.move_to(dungeon);
    hero.location = dungeon.find_inner<Exit>()->location;
    return {};
}

sheaf::Level& Entrance::dungeon_of(const std::string& party) const {
    for (sheaf::Level* level : world()->levels())
        if (level->source_name() == leads_to_ && level->group() == party) return *level;
    return world()->add_level(leads_to_, {.group = party});
}

void Exit::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated().server_request<&Self::leave>("leave").open_to_all();
}

sheaf::Result<void> Exit::leave() const {
    Hero& hero = hero_of(*caller());
    if (!hero.is_near(*this)) return sheaf::Error{"the exit is too far away"};
    hero.return_to_camp();
    return {};
}

void Exit::on_begin_play() {
    if (!has_authority()) return;
    close_if_empty_after(patience);
    dungeon().inner_removed().subscribe(*this, [this](const sheaf::Object& gone) {
        if (gone.is_a<Hero>()) close_if_empty_after(gone.is_destroying() ? patience : 0s);
    });
}

void Exit::close_if_empty_after(sheaf::Seconds delay) {
    closing_.cancel();
    closing_ = set_timer(delay, [this] {
        if (dungeon().find_inner<Hero>() == nullptr) world()->remove_level(dungeon());
    });
}
