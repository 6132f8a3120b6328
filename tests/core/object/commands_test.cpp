#include "rig.hpp"

#include <sheaf/core/detail/commands.hpp>

namespace core_tests::commands {
using namespace sheaf;

class Door : public Actor {
    SHEAF_CLASS(Door, Actor);
    static void describe(ClassBuilder<Self>& type) { type.command<&Self::lock>("lock"); }
    void lock(bool locked) { is_locked = locked; }

public:
    bool is_locked = false;
};
class Admin : public WorldSubsystem {
    SHEAF_CLASS(Admin, WorldSubsystem);
    static void describe(ClassBuilder<Self>& type) {
        type.command<&Self::say>("say").help("Repeats the text.");
        type.command<&Self::put>("put");
        type.command<&Self::heal>("heal");
        type.command<&Self::crash>("crash");
    }
    std::string say(const std::string& text, std::optional<std::uint8_t> times) const {
        return text + " x" + std::to_string(times.value_or(1));
    }
    Result<void> put(Door& door, Vec3 place) {
        if (door.is_locked) return Error{"it is locked"};
        door.location = place;
        return {};
    }
    void heal(Connection& /*player*/) {}
    void crash() { throw std::runtime_error("oops"); }
};
class Quitter : public Actor {
    SHEAF_CLASS(Quitter, Actor);
    static void describe(ClassBuilder<Self>& type) { type.command<&Self::run>("quit"); }
    void run() {}
};
class Parrot : public Actor {
    SHEAF_CLASS(Parrot, Actor);
    static void describe(ClassBuilder<Self>& type) { type.command<&Self::run>("say"); }
    void run() {}
};

struct Console : Rig {
    Console() : Rig(module_of<Door, Admin>()) { engine.open_level({.actors = {{"north", "Door"}}}); }

    std::string run(std::string_view name, std::string_view arguments = {}) const {
        const std::optional<Result<std::string>> answer = detail::run_game_command(engine, name, arguments);
        if (!answer) return "unknown" + detail::suggest_command(engine, name);
        return *answer ? **answer : "error: " + answer->error();
    }
    Door& door() const { return *world().find_actor<Door>(); }
};

TEST_CASE_METHOD(Console, "a command's arguments are parsed by their types") {
    CHECK(run("say", "hello") == "hello x1");
    CHECK(run("say", R"(  "a \"b\" c"   255 )") == R"(a "b" c x255)");
    CHECK(run("say", R"("")") == " x1");
    CHECK(run("put", "north 1 -2.5 3e1").empty());
    CHECK(door().location.get() == Vec3(1, -2.5, 30));
    CHECK(run("lock", "on").empty());
    CHECK(run("put", door().path() + " 0 0 0") == "error: it is locked");

    std::string listed;
    for (const detail::Command* each : detail::list_commands(engine))
        listed += each->name + "(" + each->parameters + ")" + each->help;
    CHECK(listed == "crash()heal(PLAYER)lock(on|off)put(PATH X Y Z)say(TEXT [INTEGER])Repeats the text.");
}

TEST_CASE_METHOD(Console, "a bad argument gets its cause and the usage, and the command does not run") {
    CHECK(run("say") == "error: an argument is missing; usage: say TEXT [INTEGER]");
    const auto [name, arguments, cause] = GENERATE(table<const char*, const char*, const char*>({
        {"say", "a many", "\"many\" is not a whole number"},
        {"say", "a 256", "from 0 to 255"},
        {"say", "a -1", "from 0 to 255"},
        {"say", "a 1x", "\"1x\" is not a whole number"},
        {"say", "a 1 b", "\"b\" is an argument too many"},
        {"say", "\"a b", "a quote is not closed"},
        {"lock", "maybe", "neither on nor off"},
        {"put", "north 1 2", "an argument is missing"},
        {"put", "north 1 2 nan", "not a finite number"},
        {"put", "north 1 2 1e99", "not a finite number"},
        {"put", "south 1 2 3", "no object has the path or the name \"south\""},
        {"put", "game/empty 1 2 3", "is a Level, not a Door"},
        {"heal", "ada", "no player is named \"ada\""},
    }));
    CHECK_THAT(run(name, arguments), ContainsSubstring(cause) && ContainsSubstring(std::string("; usage: ") + name));
    CHECK(door().location.get() == Vec3(0));
    CHECK(engine.exception_count() == 0);
}

TEST_CASE_METHOD(Console, "a command needs exactly one instance, or a path") {
    const auto& second = spawn<Door>();
    CHECK(run("lock", "on") == "error: 2 objects have the command lock; name one, as in game/empty/north.lock");
    CHECK(run("north.lock", "on").empty());
    CHECK(door().is_locked);
    CHECK_FALSE(second.is_locked);
    CHECK_THAT(run("north.say", "hi"), ContainsSubstring("is not a Admin"));
    engine.open_level({});
    CHECK(run("lock", "on") == "error: lock is a command of Door, and none exists now");
    CHECK(run("lokc") == "unknown; did you mean lock?");
    CHECK(run("north.lokc") == "unknown; did you mean lock?");
}

TEST_CASE_METHOD(Console, "a command that throws gives an error, and a name that is taken fails the load") {
    CHECK_THAT(run("crash"), ContainsSubstring("error: crash threw") && ContainsSubstring("oops"));
    CHECK(engine.exception_count() == 1);
    SHEAF_CHECK_THROWS_SAYING(engine.load_module(module_of<Quitter>("more")), "Quitter.quit: the console has");
    SHEAF_CHECK_THROWS_SAYING(engine.load_module(module_of<Parrot>("more")), "Parrot.say: Admin already has");
    CHECK(run("say", "still") == "still x1");
}

}  // namespace core_tests::commands
