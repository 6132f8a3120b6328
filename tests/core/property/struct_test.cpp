#include "rig.hpp"
#include "tape.hpp"

#include <sheaf/core/detail/value_tree.hpp>
#include <sheaf/serialize.hpp>

#include <cereal/types/array.hpp>
#include <cereal/types/bitset.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

namespace core_tests::structs {
using namespace sheaf;

enum class Metal : std::uint8_t { iron, gold };

struct Coin {
    Metal metal = Metal::iron;
    int year = 0;

    bool operator==(const Coin&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(metal), CEREAL_NVP(year));
    }
};

struct Chest {
    std::string label;
    Ref<Actor> keeper;
    Vec3 spot{0};
    std::optional<Coin> lucky;
    std::map<std::string, Coin> labelled;
    std::array<int, 2> code{};
    std::variant<int, std::string> lock;
    std::vector<Chest> nested;

    bool operator==(const Chest&) const = default;
    template <class Archive>
    void serialize(Archive& archive, std::uint32_t /*version*/) {
        archive(label, keeper, spot, lucky, labelled, code, lock, nested);
    }
};

struct Picky {
    template <class Archive>
    void save(Archive& /*archive*/) const {}
    template <class Archive>
    void load(Archive& /*archive*/) {
        throw std::runtime_error("not for me");
    }
};

TEST_CASE("a struct comes back whole through its ordinary serialize function") {
    Rig rig(module_of<>());
    const Coin coin{Metal::gold, -44};
    const Chest chest{"ada's",         rig.spawn(), {1, 2, 3}, coin,
                      {{"old", coin}}, {4, 5},      "riddle",  {Chest{.label = "small"}}};
    Tape tape;
    detail::write_value(tape, chest);
    CHECK(detail::read_value<Chest>(tape) == chest);
    CHECK(tape.is_used_up());
    CHECK_FALSE(tape.failed());
}

TEST_CASE("a bitset is written alike on every platform, whatever the width of a long") {
    using Bits = std::bitset<100>;
    const Bits small = Bits(1) << 40U;
    Tape tape;
    detail::write_value(tape, small);
    CHECK(tape.natural(8) == 0);
    CHECK(tape.natural(64) == std::uint64_t{1} << 40U);
    for (const Bits& bits : {small, small << 50U}) {
        detail::write_value(tape, bits);
        CHECK(detail::read_value<Bits>(tape) == bits);
    }
}

TEST_CASE("an exception while a struct loads is a failed read") {
    Tape tape;
    detail::read_value<Picky>(tape);
    CHECK(tape.failed());
}

TEST_CASE("a struct's member names reach schemas and dumps") {
    CHECK(detail::signature_of(detail::value_type_of<Coin>) == "{metal:uint8,year:int32}");
    CHECK_THAT(detail::signature_of(detail::value_type_of<Chest>), ContainsSubstring("optional {metal:uint8"));
    const Value tree = detail::to_value([](detail::ValueWriter& out) { write_value(out, Coin{Metal::gold, -44}); },
                                        [](const detail::AnchorPtr&) { return Value{}; });
    CHECK(*tree.find("year") == Value{std::int64_t{-44}});
}

}  // namespace core_tests::structs
