#include "stage.hpp"

#include <sheaf/serialize.hpp>

#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/variant.hpp>

namespace struct_members {

using namespace sample;
using sheaf::Vec3;

struct Charm {
    float power = 0;
    int uses = 0;

    bool operator==(const Charm&) const = default;
    void serialize(auto& archive) { archive(CEREAL_NVP(power), CEREAL_NVP(uses)); }
};

struct Basics {
    double weight = 1;

    bool operator==(const Basics&) const = default;
};

struct Sheet : Basics {
    float speed = 5;
    Vec3 home{0};
    std::string title;
    std::string story;
    std::optional<Charm> worn;
    std::map<std::string, Charm> carried;
    std::variant<int, Charm> pocket;
    std::array<float, 3> slots{};
    Ref<Thing> friend_of;

    bool operator==(const Sheet&) const = default;
    void serialize(auto& archive) {
        archive(CEREAL_NVP(weight), CEREAL_NVP(speed), CEREAL_NVP(home), CEREAL_NVP(title), CEREAL_NVP(story),
                CEREAL_NVP(worn), CEREAL_NVP(carried), CEREAL_NVP(pocket), CEREAL_NVP(slots), CEREAL_NVP(friend_of));
    }
};

/// Its members depend on its value.
struct Shape {
    bool is_round = false;
    float width = 0;
    float radius = 0;

    bool operator==(const Shape&) const = default;
    void serialize(auto& archive) {
        archive(is_round, width);
        if (is_round) archive(radius);
    }
};

class Hero : public sheaf::Actor {
    SHEAF_CLASS(Hero, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::sheet>("sheet")
            .member<&Sheet::speed>()
            .range(0, 20)
            .precision(0.1)
            .member<&Sheet::weight>()
            .precision(0.5)
            .member<&Sheet::home>()
            .range(Vec3(0), Vec3(100, 100, 10))
            .precision(1)
            .member<&Sheet::slots>()
            .range(0, 1)
            .bits(2)
            .member<&Charm::uses>()
            .range(0, 3)
            .on_rep<&Self::on_sheet>();
        type.property<&Self::shape>("shape");
        type.property<&Self::secret>("secret").member<&Charm::power>().precision(1).owner_only();
        type.property<&Self::path>("path").range(-100, 100).precision(0.5).on_changed<&Self::on_step>();
        type.property<&Self::scores>("scores").range(0, 7);
        type.property<&Self::samples>("samples").precision(0.25);
        type.property<&Self::charms>("charms").member<&Charm::power>().range(0, 1).precision(0.25);
    }
    void on_sheet(const Sheet& previous) { previous_sheets.push_back(previous); }
    void on_step(const Vec3& now, const Vec3& previous) { steps.emplace_back(now, previous); }

public:
    Replicated<Sheet> sheet;
    Replicated<Shape> shape;
    Replicated<Charm> secret;
    sheaf::ReplicatedArray<Vec3> path;
    sheaf::ReplicatedMap<int, int> scores;
    Replicated<std::vector<float>> samples;
    sheaf::ReplicatedArray<Charm> charms;
    std::vector<Sheet> previous_sheets;
    std::vector<std::pair<Vec3, Vec3>> steps;
};

SHEAF_MODULE(heroes, module) {
    module.add<Hero>();
}

struct Party : Stage {
    Party() : Stage({.modules = {game_module(), heroes_module()}}) { converge(match); }

    /// The bytes that it takes to bring the client up to date.
    std::size_t bytes_to_converge() {
        const Wiretap tap(ada);
        converge(match);
        return tap.bytes();
    }
    Hero& copy() const { return *ada.find(hero); }

    Hero& hero = match.world().spawn<Hero>();
};

TEST_CASE_METHOD(Party, "Only the members of a struct that changed are sent") {
    const std::size_t story_bytes = GENERATE(500, 20'000);
    hero.sheet.edit().story.assign(story_bytes, 's');
    CHECK(bytes_to_converge() > story_bytes);

    hero.sheet.edit().speed = 7;
    CHECK(bytes_to_converge() < 16);
    hero.sheet.edit().title = "longer than before";
    CHECK(bytes_to_converge() < 40);
    hero.sheet.edit().worn = Charm{2, 1};
    hero.sheet.edit().friend_of = &thing;
    CHECK(bytes_to_converge() < 32);
    CHECK(copy().sheet->story == hero.sheet->story);
    CHECK(copy().sheet->friend_of.get() == ada.find(thing));

    thing.destroy();
    CHECK(bytes_to_converge() < 32);
    CHECK(copy().sheet->friend_of.state() == sheaf::RefState::gone);
}

TEST_CASE_METHOD(Party, "A struct's numbers have their ranges wherever the struct lies") {
    Sheet& sheet = hero.sheet.edit();
    sheet.speed = 99;
    sheet.weight = 2.3;
    sheet.home = Vec3(12.4F, -5, 50);
    sheet.slots = {0.1F, 0.9F, 5};
    sheet.worn = sheet.carried["ring"] = Charm{0.123F, 9};
    sheet.pocket = Charm{1, -4};
    converge(match);

    const Sheet& received = copy().sheet;
    CHECK(received.speed == 20);
    CHECK(received.weight == 2.5);
    CHECK(received.home == Vec3(12, 0, 10));
    CHECK(received.slots == std::array<float, 3>{0, 1, 1});
    CHECK(received.worn == Charm{0.123F, 3});
    CHECK(received.carried.at("ring") == Charm{0.123F, 3});
    CHECK(std::get<Charm>(received.pocket) == Charm{1, 0});
    CHECK(hero.sheet->speed == 99);
    CHECK(match.join("late").find(hero)->sheet.get() == received);
}

TEST_CASE_METHOD(Party, "A change below a member's precision sends nothing") {
    hero.sheet.edit().speed = 5.01F;
    CHECK(bytes_to_converge() == 0);
}

TEST_CASE_METHOD(Party, "The numbers in containers have ranges, and a map's keys have none") {
    hero.path.push_back(Vec3(1.3F, -500, 0));
    hero.scores.set(1000, 1000);
    hero.samples = {0.3F, -7.9F};
    hero.charms.push_back({0.6F, 1000});
    converge(match);
    CHECK(copy().path.get() == std::vector{Vec3(1.5F, -100, 0)});
    CHECK(copy().scores.get() == std::map<int, int>{{1000, 7}});
    CHECK(copy().samples.get() == std::vector{0.25F, -8.0F});
    CHECK(copy().charms.get() == std::vector{Charm{0.5F, 1000}});

    hero.path.set(0, Vec3(2.1F));
    converge(match);
    CHECK(copy().steps == std::vector{std::pair(Vec3(2), Vec3(1.5F, -100, 0))});
}

TEST_CASE_METHOD(Party, "A struct's notification gets its whole previous value, and its trace the whole new one") {
    hero.sheet.edit().title = "squire";
    converge(match);
    const Sheet before = copy().sheet;
    hero.sheet.edit().speed = 6.5F;
    converge(match);
    CHECK(copy().previous_sheets.back() == before);
    for (const auto* trace : {&match.trace(), &ada.trace()})
        CHECK(count_lines(*trace, {R"("type":"bunch")", R"("speed":6.5)", "squire"}) == 1);
}

TEST_CASE_METHOD(Party, "A struct whose members come and go converges through losses") {
    ada.to_client().hold();
    for (int step = 1; step <= 12; ++step) {
        hero.shape =
            Shape{step % 3 != 0, static_cast<float>(step - step % 2), step % 3 != 0 ? static_cast<float>(step) : 0};
        if (step % 4 == 0) hero.sheet.edit().pocket = step;
        if (step % 4 == 2) hero.sheet.edit().pocket = Charm{static_cast<float>(step)};
        match.step();
        if (step % 5 < 2) continue;
        ada.to_client().deliver(ada.to_client().held().size() - 1);
        ada.step();
        CHECK(copy().shape->width == hero.shape->width);
        CHECK(copy().sheet->pocket == hero.sheet->pocket);
        if (hero.shape->is_round) CHECK(copy().shape.get() == hero.shape.get());
    }
    ada.to_client().release_all();
    converge(match);
}

TEST_CASE_METHOD(Party, "A hidden struct arrives whole when it is revealed, and is reset when it is withdrawn") {
    hero.secret = Charm{3, 4};
    converge(match);
    hero.secret.edit().uses = 5;
    converge(match);
    CHECK(copy().secret.get() == Charm{});
    hero.set_owning_connection(&ada.connection());
    converge(match);
    CHECK(copy().secret.get() == Charm{3, 5});
    hero.set_owning_connection(nullptr);
    converge(match);
    CHECK(copy().secret.get() == Charm{});
}

/// It saves the member itself, but loads through a variable.
struct Lopsided {
    float value = 0;
    float unsent = 0;

    void save(auto& archive) const { archive(value); }
    void load(auto& archive) {
        float loaded = 0;
        archive(loaded);
        value = loaded;
    }
};

template <int Mistake>
class Clumsy : public sheaf::Actor {
    SHEAF_CLASS(Clumsy, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        auto property = type.replicated().template property<&Self::held>("held");
        if constexpr (Mistake == 0) property.template member<&Lopsided::value>().precision(1);
        if constexpr (Mistake == 1) property.template member<&Lopsided::unsent>().precision(1);
        if constexpr (Mistake == 2) property.template member<&Charm::power>().precision(1);
        if constexpr (Mistake == 3) property.template member<&Lopsided::value>();
    }

public:
    Replicated<Lopsided> held;
};

SHEAF_MODULE(loads_a_copy, module) {
    module.add<Clumsy<0>>();
}
SHEAF_MODULE(never_passes, module) {
    module.add<Clumsy<1>>();
}
SHEAF_MODULE(other_struct, module) {
    module.add<Clumsy<2>>();
}
SHEAF_MODULE(no_option, module) {
    module.add<Clumsy<3>>();
}

class Atlas : public sheaf::Actor {
    SHEAF_CLASS(Atlas, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::heights>("heights").range(0, 9).member<&Square::row>().range(0, 7);
    }

public:
    struct Square {
        int row = 0;

        void serialize(auto& archive) { archive(row); }
        auto operator<=>(const Square&) const = default;
    };
    sheaf::ReplicatedMap<Square, int> heights;
};

SHEAF_MODULE(atlases, module) {
    module.add<Atlas>();
}

TEST_CASE("A format for all of a property's numbers cannot be combined with a member's") {
    CHECK_THROWS_WITH(sheaf::Engine({.modules = {atlases_module()}}),
                      ContainsSubstring("Atlas.heights") && ContainsSubstring("member()"));
}

TEST_CASE("A member's format that could not work is refused as the module loads") {
    const auto [module, cause] =
        GENERATE(table<sheaf::ModuleDefinition, std::string>({{loads_a_copy_module(), "into another variable"},
                                                              {never_passes_module(), "does not serialise itself"},
                                                              {other_struct_module(), "does not hold"},
                                                              {no_option_module(), "needs a range()"}}));
    CHECK_THROWS_WITH(sheaf::Engine({.modules = {module}}),
                      ContainsSubstring("Clumsy.held") && ContainsSubstring(cause));
}

template <int Uses>
class Edition : public sheaf::Actor {
    SHEAF_CLASS(Edition, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().template property<&Self::charm>("charm").template member<&Charm::uses>().range(0, Uses);
    }

public:
    Replicated<Charm> charm;
};

namespace first {
SHEAF_MODULE(editions, module) {
    module.add<Edition<3>>();
}
}  // namespace first
namespace second {
SHEAF_MODULE(editions, module) {
    module.add<Edition<7>>();
}
}  // namespace second

TEST_CASE("A client whose member has another range is refused, with the class and the property") {
    Match match({.modules = {first::editions_module()}});
    const MatchClient& client = match.join("ada", {.modules = std::vector{second::editions_module()}});
    CHECK(count_lines({client.reason()}, {"Edition", "charm", "integer 0 to 3", "integer 0 to 7"}) == 1);
}

}  // namespace struct_members
