#include "rig.hpp"

#include <cereal/types/array.hpp>
#include <cereal/types/base_class.hpp>
#include <cereal/types/bitset.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/variant.hpp>
#include <sheaf/serialize.hpp>
#include <temp_folder.hpp>

#include <bit>
#include <limits>

namespace saves::values_test {

enum class Mood : std::int8_t { grim = -3, glad = 4 };

struct Ware {
    int price = 0;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(price));
    }
};

struct Base {
    int inherited = 0;

    bool operator==(const Base&) const = default;
    template <class Archive>
    void serialize(Archive& archive, std::uint32_t /*version*/) {
        archive(inherited);
    }
};

struct Versioned : Base {
    int own = 0;
    std::uint32_t seen_version = 0;

    bool operator==(const Versioned&) const = default;
    template <class Archive>
    void serialize(Archive& archive, std::uint32_t version) {
        archive(cereal::base_class<Base>(this), CEREAL_NVP(own));
        if (Archive::is_loading::value) seen_version = version;
    }
};

}  // namespace saves::values_test

CEREAL_CLASS_VERSION(saves::values_test::Versioned, 3)

namespace saves::values_test {

struct Forms {
    std::map<std::string, Versioned> versioned;
    std::variant<int, std::string> either;
    std::unique_ptr<int> pointer;
    std::unique_ptr<int> no_pointer;
    std::set<int> set;
    std::array<float, 2> pair{};
    std::bitset<70> bits;
    std::chrono::milliseconds duration{};
    Ref<sheaf::Actor> actor;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(versioned), CEREAL_NVP(either), CEREAL_NVP(pointer), no_pointer, set, pair, CEREAL_NVP(bits),
                CEREAL_NVP(duration), CEREAL_NVP(actor));
    }
};

struct Moody {
    int number = 0;
    bool throws = false;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(number));
        if (throws) throw std::runtime_error("not now");
    }
};

using Maybe = std::optional<std::optional<int>>;

class Vault : public sheaf::Actor {
    SHEAF_CLASS(Vault, sheaf::Actor);
    static void describe(ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::coarse>("coarse").range(0, 10).precision(1).saved();
        type.property<&Self::lowest>("lowest").saved();
        type.property<&Self::highest>("highest").saved();
        type.property<&Self::mood>("mood").saved();
        type.property<&Self::text>("text").saved();
        type.property<&Self::maybes>("maybes").saved();
        type.property<&Self::stock>("stock").saved();
        type.property<&Self::kind>("kind").saved();
        type.property<&Self::forms>("forms").saved();
        type.field<&Self::floats>("floats").saved().field<&Self::doubles>("doubles").saved();
        type.field<&Self::moody>("moody").saved();
        // As before fields could be saved, the result serves as the class's builder.
        ClassBuilder<Self>& same = type.field<&Self::unsaved>("unsaved").priority(2);
        same.saved();
    }

public:
    Replicated<float> coarse = 0;
    Replicated<std::int64_t> lowest = 0;
    Replicated<std::uint64_t> highest = 0;
    Replicated<Mood> mood = Mood::glad;
    Replicated<std::string> text;
    sheaf::ReplicatedArray<Maybe> maybes{Maybe(9)};
    sheaf::ReplicatedMap<sheaf::Row<Ware>, bool> stock;
    Replicated<sheaf::SubclassOf<sheaf::Actor>> kind;
    Replicated<Forms> forms;
    std::vector<float> floats;
    std::vector<double> doubles;
    Moody moody;
    int unsaved = 0;
};

SHEAF_MODULE(vaults, module) {
    module.add<Vault>().table<Ware>("wares");
}

struct Bank {
    Bank() : rig(options()) { rig.world().spawn<Vault>(); }

    MatchOptions options() const {
        set_wares("[axe]\n[bow]\n[cap]\n[dart]\n");
        return {.modules = {vaults_module()}, .content_dirs = {content.root()}};
    }
    void set_wares(const std::string& rows) const { content.write("tables/wares.toml", "format = 1\n" + rows); }
    sheaf::Row<Ware> ware(std::string_view name) { return rig->engine().table<Ware>("wares").find(name); }
    Vault& vault() { return rig.only<Vault>(); }

    support::TempFolder content;
    Rig rig;
};

template <class Real>
std::vector<Real> odd_reals() {
    using Limits = std::numeric_limits<Real>;
    return {Limits::quiet_NaN(), -Real(0), -Limits::infinity(), Limits::denorm_min(), Limits::max(), Real(1) / 3};
}

template <class Bits, class Real>
std::vector<Bits> bits_of(const std::vector<Real>& reals) {
    std::vector<Bits> bits(reals.size());
    std::ranges::transform(reals, bits.begin(), [](Real real) { return std::bit_cast<Bits>(real); });
    return bits;
}

TEST_CASE_METHOD(Bank, "every built-in type of value comes back exactly") {
    const std::string bytes("a\0\xff\xc3", 4);
    const std::vector<Maybe> maybes{Maybe(), Maybe(std::in_place), Maybe(0), Maybe(), Maybe(std::in_place)};
    vault().coarse = 12.345F;
    vault().lowest = std::numeric_limits<std::int64_t>::min();
    vault().highest = std::numeric_limits<std::uint64_t>::max();
    vault().mood = Mood::grim;
    vault().text = bytes;
    vault().maybes.assign(maybes);
    vault().stock.set(ware("bow"), true);
    vault().kind.edit().set<Vault>();
    vault().floats = odd_reals<float>();
    vault().doubles = odd_reals<double>();
    vault().unsaved = 1;

    rig.restart();
    CHECK(vault().coarse == 12.345F);
    CHECK(vault().lowest == std::numeric_limits<std::int64_t>::min());
    CHECK(vault().highest == std::numeric_limits<std::uint64_t>::max());
    CHECK(vault().mood == Mood::grim);
    CHECK(vault().text.get() == bytes);
    CHECK((vault().maybes.get() == maybes));
    CHECK(vault().stock.size() == 1);
    CHECK(vault().stock.at(ware("bow")));
    CHECK(vault().kind.get().name() == "Vault");
    CHECK(bits_of<std::uint32_t>(vault().floats) == bits_of<std::uint32_t>(odd_reals<float>()));
    CHECK(bits_of<std::uint64_t>(vault().doubles) == bits_of<std::uint64_t>(odd_reals<double>()));
    CHECK(vault().unsaved == 0);
    CHECK(rig.save() <= 2);
    vault().coarse = 3;
    rig.check_visitor_agrees();
}

TEST_CASE_METHOD(Bank, "every form of cereal's comes back exactly") {
    const std::map<std::string, Versioned> versioned{{"a", {{1}, 2, 3}}, {"b", {{4}, 5, 3}}};
    vault().forms = Forms{.versioned = versioned,
                          .either = "text",
                          .pointer = std::make_unique<int>(6),
                          .no_pointer = nullptr,
                          .set = {7, 8},
                          .pair = {0.1F, 0.2F},
                          .bits = std::bitset<70>(5).set(69),
                          .duration = std::chrono::milliseconds(9),
                          .actor = vault()};

    rig.restart();
    const Forms& forms = vault().forms.get();
    CHECK((forms.versioned == versioned));
    CHECK(std::get<std::string>(forms.either) == "text");
    CHECK((forms.pointer && *forms.pointer == 6 && !forms.no_pointer));
    CHECK(forms.set == std::set{7, 8});
    CHECK(forms.pair == std::array{0.1F, 0.2F});
    CHECK(forms.bits == std::bitset<70>(5).set(69));
    CHECK(forms.duration.count() == 9);
    CHECK(forms.actor == &vault());
    CHECK(rig.save() <= 2);
    rig.check_visitor_agrees();
}

TEST_CASE_METHOD(Bank, "rows that the table has lost are kept until it has them again") {
    for (const char* name : {"axe", "bow", "cap"}) vault().stock.set(ware(name), name[0] == 'b');
    set_wares("[cap]\n[dart]\n");
    for (int start = 0; start < 3; ++start) {
        rig.restart();
        vault().stock.set(ware("dart"), true);
    }
    set_wares("[axe]\n[bow]\n[cap]\n[dart]\n");
    rig.restart();
    std::string stock;
    for (const auto& [row, is_sold] : vault().stock) stock += std::string(row.name()) + (is_sold ? "+" : "-");
    CHECK(stock == "axe-bow+cap-dart+");
}

TEST_CASE_METHOD(Bank, "a serialize that throws is reported, and its object keeps its last whole record") {
    vault().moody.number = 1;
    rig.save();
    vault().moody = {.number = 2, .throws = true};
    vault().lowest = 2;
    rig.world().spawn<Vault>().lowest = 3;
    const Records records = rig.records();
    CHECK_THROWS_WITH(rig->step(), ContainsSubstring("saving moody") && ContainsSubstring("not now"));
    rig.world().find_actor<Vault>()->moody.throws = false;
    rig.restart();
    CHECK(rig.world().find_actor<Vault>()->moody.number == 2);

    rig.start(records);
    REQUIRE(rig.world().actors<Vault>().size() == 2);
    CHECK(rig.world().actors<Vault>()[0]->moody.number == 1);
    CHECK(rig.world().actors<Vault>()[0]->lowest == 0);
    CHECK(rig.world().actors<Vault>()[1]->lowest == 3);
}

TEST_CASE_METHOD(Bank, "a member whose serialize throws keeps its last saved value when its object moves") {
    vault().moody.number = 1;
    SECTION("after a save") {
        rig.save();
    }
    SECTION("after a restart") {
        rig.restart();
    }
    vault().moody = {.number = 2, .throws = true};
    vault().lowest = 2;
    vault().move_to(rig.world().add_level("empty"));
    const Records records = rig.records();
    CHECK_THROWS_WITH(rig->step(), ContainsSubstring("saving moody"));
    vault().moody.throws = false;

    rig.start(records);
    CHECK(vault().outer() != &rig.world().level());
    CHECK(vault().moody.number == 1);
    CHECK(vault().lowest == 2);
}

}  // namespace saves::values_test
