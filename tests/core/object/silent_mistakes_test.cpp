#include "rig.hpp"

namespace core_tests::silent_mistakes {
using namespace sheaf;

class Forgetful : public Actor {
    SHEAF_CLASS(Forgetful, Actor);
    static void describe(ClassBuilder<Self>& type) { type.replicated().property<&Self::health_>("health"); }
    Replicated<int> health_ = 0;
    Replicated<float> mana_ = 0;
};
class Heir : public Forgetful {
    SHEAF_CLASS(Heir, Forgetful);
};
class Hoarder : public Actor {
    SHEAF_CLASS(Hoarder, Actor);
    static void describe(ClassBuilder<Self>& type) { type.replicated(); }
    ReplicatedArray<int> loot_;
};

class Skill : public GameSubsystem {
    SHEAF_CLASS(Skill, GameSubsystem);
    static void describe(ClassBuilder<Self>& type) { type.abstract(); }
};
class Archery : public Skill {
    SHEAF_CLASS(Archery, Skill);
    static void describe(ClassBuilder<Self>& type) { type.replicated().property<&Self::level_>("level").owner_only(); }
    Replicated<int> level_ = 0;
};
class LocalSkills : public Manager<Skill> {
    SHEAF_CLASS(LocalSkills, Manager<Skill>);
};
class Skills : public Manager<Skill> {
    SHEAF_CLASS(Skills, Manager<Skill>);
    static void describe(ClassBuilder<Self>& type) { type.replicated(); }
};
class Weather : public WorldSubsystem {
    SHEAF_CLASS(Weather, WorldSubsystem);
    static void describe(ClassBuilder<Self>& type) { type.replicated().property<&Self::rain_>("rain").owner_only(); }
    Replicated<int> rain_ = 0;
};

/// The warnings of an engine that loads these modules.
std::vector<std::string> warnings_of(std::vector<ModuleDefinition> modules, bool strict = false) {
    std::vector<std::string> lines;
    Engine engine({.net_mode = NetMode::dedicated_server,
                   .modules = std::move(modules),
                   .log_sink = [&](LogLevel, std::string_view line) { lines.emplace_back(line); },
                   .strict = strict});
    engine.open_level({});
    engine.open_level({});
    return lines;
}

TEST_CASE("a mistake in a class is one warning with the cure, and fails a strict load") {
    const auto [module, subject, cure] = GENERATE(table<ModuleDefinition, const char*, const char*>({
        {module_of<Forgetful, Heir>(),
         "Forgetful: describe() omits the Replicated<float> that is declared after health",
         "list it with type.property"},
        {module_of<Hoarder>(), "Hoarder: describe() omits the ReplicatedArray", "or make it a plain member"},
        {module_of<Skill, Archery>(), "Archery: it is replicated(), but no Manager", "add a sheaf::Manager<Skill>"},
        {module_of<Skill, Archery, LocalSkills>(), "Archery: it is replicated()", "make LocalSkills replicated()"},
        {module_of<Weather>(), "Weather.rain: it is owner_only", "such as a PlayerState, or drop owner_only"},
    }));
    const std::vector<std::string> lines = warnings_of({module});
    REQUIRE(lines.size() == 1);
    CHECK_THAT(lines[0], ContainsSubstring(subject) && ContainsSubstring(cure));
    CHECK_THROWS_WITH(warnings_of({module}, true), lines[0]);
}

TEST_CASE("correct classes get no warning, even if the Manager is in a later module") {
    CHECK(warnings_of({module_of<Skill, Archery>(), module_of<LocalSkills, Skills>("more")}, true).empty());
}

TEST_CASE("a strict engine keeps nothing of a module with a mistake") {
    Engine engine({.strict = true});
    SHEAF_CHECK_THROWS_SAYING(engine.load_module(module_of<Skill, Archery>()), "no Manager");
    SHEAF_CHECK_THROWS_SAYING(engine.load_module(module_of<Forgetful>()), "omits");
    CHECK(engine.modules().empty());
    CHECK(engine.find_class("Archery") == nullptr);
    CHECK_FALSE(engine.failure());
    engine.load_module(module_of<Skill, Archery, Skills>());
    CHECK(engine.modules().size() == 1);
}

TEST_CASE("owner_only on the game state is one warning, and fails a strict engine") {
    const bool strict = GENERATE(false, true);
    Journal journal;
    Engine engine({.net_mode = NetMode::dedicated_server,
                   .modules = {module_of<Skill, Archery, Skills>()},
                   .log_sink = journal.sink(),
                   .strict = strict});
    World& world = engine.open_level({});
    world.spawn<PlayerState>().add_component<Skills>();
    CHECK(journal.take().empty());

    world.spawn<GameState>().add_component<Skills>();
    const std::string line = journal.take();
    CHECK_THAT(line, ContainsSubstring("Archery.level: it is owner_only, but the game state has no owner"));
    CHECK(engine.failure() == (strict ? std::optional(line) : std::nullopt));
    world.spawn<GameState>().add_component<Skills>();
    CHECK(journal.take().empty());
}

}  // namespace core_tests::silent_mistakes
