#pragma once

#include <sheaf/serialize.hpp>
#include <sheaf/sheaf.hpp>

#include <cereal/types/array.hpp>
#include <cereal/types/bitset.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/complex.hpp>
#include <cereal/types/deque.hpp>
#include <cereal/types/list.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/queue.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/tuple.hpp>
#include <cereal/types/variant.hpp>

// A game whose structs use cereal's types and forms. samples/armoury.replay holds it, so its types must not change.
namespace armoury {

using namespace std::chrono_literals;

struct Body {
    int hp = 10;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(hp));
    }
};

struct Knight : Body {
    int armour = 1;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(cereal::base_class<Body>(this), CEREAL_NVP(armour));
    }
};

struct Rank {
    int value = 0;

    template <class Archive>
    int save_minimal(const Archive& /*archive*/) const {
        return value;
    }
    template <class Archive>
    void load_minimal(const Archive& /*archive*/, const int& number) {
        value = number;
    }
};

/// It loads through local variables that have no value until they are read.
struct Span {
    int first = 2;
    int last = 5;

    template <class Archive>
    void save(Archive& archive) const {
        archive(cereal::make_nvp("start", first), cereal::make_nvp("length", last - first));
    }
    template <class Archive>
    void load(Archive& archive) {
        int start;
        int length;
        archive(CEREAL_NVP(start), CEREAL_NVP(length));
        first = start;
        last = start + length;
    }
};

struct Blade {
    int edge = 1;
    int rune = 0;

    template <class Archive>
    void serialize(Archive& archive, std::uint32_t version) {
        archive(CEREAL_NVP(edge));
        if (version >= 2) archive(CEREAL_NVP(rune));
    }
};

struct Chain {
    int weight = 0;
    std::unique_ptr<Chain> next;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(weight), CEREAL_NVP(next));
    }
};

struct Kit {
    std::map<std::string, Knight> squad;
    std::set<int> marks;
    std::deque<Blade> blades;
    std::list<std::string> names;
    std::queue<int> turns;
    std::array<int, 2> code{};
    std::variant<std::monostate, float, int, std::string, Body> lock;
    std::tuple<int, std::string> tag;
    std::unique_ptr<Chain> chain;
    std::chrono::milliseconds delay{100};
    std::chrono::time_point<std::chrono::system_clock, std::chrono::seconds> forged;
    std::bitset<4> flags;
    std::complex<float> spin{1, 2};
    Rank rank;
    Span span;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(squad), CEREAL_NVP(marks), CEREAL_NVP(blades), CEREAL_NVP(names), CEREAL_NVP(turns),
                CEREAL_NVP(code), CEREAL_NVP(lock), CEREAL_NVP(tag), CEREAL_NVP(chain), CEREAL_NVP(delay),
                CEREAL_NVP(forged), CEREAL_NVP(flags), CEREAL_NVP(spin), CEREAL_NVP(rank), CEREAL_NVP(span));
    }
};

inline Kit full_kit() {
    return {{{"ada", {{3}, 4}}, {"bob", {{5}, 6}}},
            {7, 8},
            {{1, 2}, {3, 4}},
            {"x", "y"},
            std::queue<int>({9, 10}),
            {11, 12},
            "riddle",
            {13, "z"},
            std::make_unique<Chain>(Chain{14, std::make_unique<Chain>(Chain{15, nullptr})}),
            250ms,
            decltype(Kit::forged)(16s),
            0b0101,
            {17, 18},
            {19},
            {20, 23}};
}

}  // namespace armoury

CEREAL_CLASS_VERSION(armoury::Blade, 2)

namespace armoury {

class Rack : public sheaf::Actor {
    SHEAF_CLASS(Rack, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::kit>("kit");
        type.property<&Self::shelves>("shelves");
        type.multicast_rpc<&Self::show>("show").reliable();
    }

public:
    sheaf::Replicated<Kit> kit;
    sheaf::ReplicatedMap<std::set<int>, std::map<int, Knight>> shelves;
    std::map<std::string, std::chrono::milliseconds> shown;

    void show(const std::map<std::string, std::chrono::milliseconds>& times) { shown = times; }

    void fill() {
        kit = full_kit();
        shelves.set({1, 2}, {{3, {{4}, 5}}});
        call<&Self::show>(std::map<std::string, std::chrono::milliseconds>{{"draw", 40ms}});
    }
};

}  // namespace armoury
