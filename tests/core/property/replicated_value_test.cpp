#include "rig.hpp"

#include <sheaf/core/detail/net_view.hpp>

namespace core_tests::replicated_value {
using namespace sheaf;

enum class Mood : std::uint8_t { calm, angry };

class Hero : public Actor {
    SHEAF_CLASS(Hero, Actor);

public:
    Replicated<int> health = 100;
    Replicated<std::uint8_t> lives = 3;
    Replicated<float> speed = 1.5F;
    Replicated<bool> alive = true;
    Replicated<Mood> mood = Mood::calm;
    Replicated<std::string> title = "squire";
    Replicated<Ref<Actor>> target;
    Replicated<std::optional<int>> quest;
    Replicated<std::vector<int>> rolls;
    Replicated<int> birth = 0;

private:
    static void describe(ClassBuilder<Self>& type) {
        type.property<&Self::health>("health");
        type.property<&Self::title>("title");
        type.property<&Self::target>("target");
        type.property<&Self::birth>("birth").initial_only();
    }
};

struct Duel : Rig {
    Duel() : Rig(module_of<Hero>()) {}
    Hero& a = spawn<Hero>();
    Hero& b = spawn<Hero>();
};

/// The names of the properties written since the last call.
std::string take_written(const Object& object) {
    const std::uint64_t dirty = detail::NetView(object).take_dirty_bits();
    const auto& properties = object.type().info().properties;
    std::string names;
    for (std::size_t i = 0; i < properties.size(); ++i) {
        if (((dirty >> i) & 1U) != 0) names += properties[i].name + ";";
    }
    return names;
}

static_assert(sizeof(Replicated<int>) == 8);

TEST_CASE("replicated numbers calculate as plain ones do") {
    const Duel rig;
    Hero& hero = rig.a;
    hero.health *= 0.5;
    hero.health += hero.lives;
    hero.health -= 1;
    hero.health /= 2;
    CHECK(hero.health++ == 26);
    CHECK(hero.health + rig.b.health == 127);
    CHECK(hero.health < rig.b.health);
    hero.lives += 1;
    hero.speed *= 2;
    CHECK(hero.lives == 4);
    CHECK(hero.speed == 3.0F);
    hero.health = hero.lives;
    CHECK(hero.health == 4);
    hero.alive = !hero.alive;
    CHECK_FALSE(hero.alive);
    hero.mood = Mood::angry;
    CHECK(hero.mood == Mood::angry);
    CHECK(hero.mood != rig.b.mood);
}

TEST_CASE("replicated strings and vectors compare and calculate as plain ones do") {
    const Duel rig;
    CHECK(rig.a.title == rig.b.title);
    rig.a.title += " errant";
    CHECK(rig.a.title != rig.b.title);
    CHECK("the " + rig.a.title == "the squire errant");
    CHECK("squire" == rig.b.title);
    CHECK(rig.b.title->size() == 6);

    rig.a.velocity = {2, 0, 0};
    rig.a.location += rig.a.velocity * 0.5F;
    rig.a.location += rig.a.velocity;
    rig.a.location *= 2.0F;
    rig.a.location.edit().y = 1;
    CHECK(rig.a.location - rig.b.location == Vec3(6, 1, 0));
    CHECK(rig.a.location->x == 6);
    CHECK(rig.a.scale == rig.b.scale);

    rig.a.rolls = {4, 5};
    rig.a.rolls.edit().push_back(6);
    CHECK(rig.a.rolls == std::vector{4, 5, 6});
}

TEST_CASE("replicated Refs and optionals can be tested and followed") {
    const Duel rig;
    CHECK_FALSE(rig.a.target);
    CHECK(rig.a.target == nullptr);
    rig.a.target = rig.b;
    rig.b.target = &rig.b;
    CHECK(rig.a.target);
    CHECK(rig.a.target == &rig.b);
    CHECK(rig.a.target == rig.b.target);
    CHECK(rig.a.target->path() == rig.b.path());
    rig.a.target = nullptr;
    SHEAF_CHECK_THROWS_SAYING(rig.a.target->path(), "it is null");

    CHECK_FALSE(rig.a.quest);
    rig.a.quest = 0;
    CHECK(rig.a.quest);
    CHECK(rig.a.quest == 0);
    rig.a.quest = std::nullopt;
    CHECK(rig.a.quest == rig.b.quest);
}

TEST_CASE("a write marks that property of that object, and a read or a copy marks nothing") {
    const Duel rig;
    take_written(rig.a);
    take_written(rig.b);
    rig.a.health = rig.b.health;
    rig.a.title.edit().clear();
    Replicated<int> copy = rig.b.health;
    copy += 1;
    CHECK(take_written(rig.a) == "health;title;");
    CHECK(take_written(rig.b).empty());

    rig.a.health *= 2;
    rig.a.location += Vec3(1);
    CHECK(take_written(rig.a) == "location;health;");
}

TEST_CASE("a write to a frozen initial-only property throws and changes nothing") {
    const Duel rig;
    rig.a.birth = 1;
    detail::NetView(rig.a).freeze_initial_values();
    SHEAF_CHECK_THROWS_SAYING(rig.a.birth += 1, "Hero.birth is initial-only");
    CHECK(rig.a.birth == 1);
    CHECK_NOTHROW(rig.a.health = 1);
}

}  // namespace core_tests::replicated_value
