#include "rig.hpp"

namespace core_tests::description_mistakes {
using namespace sheaf;

enum class Mistake : std::uint8_t {
    empty_range,
    bits_without_range,
    too_many_bits,
    bad_precision,
    same_name,
    listed_twice,
    bad_name,
    two_kinds,
    one_sided,
    negative_interval,
    bad_radius,
    bad_rate,
    wider_outer,
    unlisted_subobject,
};

class Unlisted : public Component {
    SHEAF_CLASS(Unlisted, Component);
};
class Orphan : public Unlisted {
    SHEAF_CLASS(Orphan, Unlisted);
};

template <Mistake Which>
class Faulty : public Actor {
    SHEAF_CLASS(Faulty, Actor);

    Replicated<int> count_;
    Replicated<float> level_;
    void ping() {}

    static void describe(ClassBuilder<Self>& type) {
        auto level = type.template property<&Self::level_>("level");
        switch (Which) {
            case Mistake::empty_range: level.range(2, 1); break;
            case Mistake::bits_without_range: level.bits(8); break;
            case Mistake::too_many_bits: level.range(0, 1).bits(33); break;
            case Mistake::bad_precision: level.precision(0); break;
            case Mistake::same_name: type.template property<&Self::count_>("location"); break;
            case Mistake::listed_twice: type.template property<&Self::level_>("again"); break;
            case Mistake::bad_name: type.template property<&Self::count_>("a/b"); break;
            case Mistake::two_kinds:
                type.template server_rpc<&Self::ping>("ping");
                type.template client_rpc<&Self::ping>("ping");
                break;
            case Mistake::one_sided: type.replicated().server_only(); break;
            case Mistake::negative_interval: type.tick_interval(-1s); break;
            case Mistake::bad_radius: type.relevance(Relevance::within(0)); break;
            case Mistake::bad_rate: type.max_update_rate(0); break;
            case Mistake::wider_outer: type.template within<Object>(); break;
            case Mistake::unlisted_subobject: type.template default_subobject<Unlisted>("part"); break;
        }
    }
};

class Endless : public Object {
    SHEAF_CLASS(Endless, Object);
    static void describe(ClassBuilder<Self>& type) { type.default_subobject<Endless>("again"); }
};
class Demanding : public WorldSubsystem {
    SHEAF_CLASS(Demanding, WorldSubsystem);
    explicit Demanding(int /*argument*/) {}
};
class Sound : public Actor {
    SHEAF_CLASS(Sound, Actor);
};
namespace elsewhere {
class Sound : public Component {
    SHEAF_CLASS(Sound, Component);
};
}  // namespace elsewhere

/// Also checks that nothing of the module stays.
void check_refused(const ModuleDefinition& module, const std::string& message) {
    Engine engine({});
    SHEAF_CHECK_THROWS_SAYING(engine.load_module(module), message);
    CHECK(engine.find_class("Sound") == nullptr);
    CHECK(engine.find_package(module.name) == nullptr);
    CHECK(engine.load_module(module_of<Sound>()).name() == module.name);
}

template <Mistake Which>
void check_refused(const std::string& message) {
    check_refused(module_of<Sound, Faulty<Which>>(), message);
}

TEST_CASE("a mistake about a member names the class and the field") {
    check_refused<Mistake::empty_range>("Faulty.level: its range, 2 to 1, is empty");
    check_refused<Mistake::bits_without_range>("Faulty.level: bits() needs a range");
    check_refused<Mistake::too_many_bits>("Faulty.level: bits() takes 1 to 32");
    check_refused<Mistake::bad_precision>("Faulty.level: its precision must be positive");
    check_refused<Mistake::same_name>("Faulty.location: another member already has that name");
    check_refused<Mistake::listed_twice>("Faulty.again: that member is already listed as level");
    check_refused<Mistake::bad_name>("Faulty: \"a/b\" cannot be a name");
    check_refused<Mistake::two_kinds>("Faulty.ping: it is already listed as another kind");
}

TEST_CASE("a mistake about a whole class names it") {
    check_refused<Mistake::one_sided>("Faulty: a replicated class exists on both sides");
    check_refused<Mistake::negative_interval>("Faulty: tick_interval");
    check_refused<Mistake::bad_radius>("Faulty: a relevance radius");
    check_refused<Mistake::bad_rate>("Faulty: max_update_rate");
    check_refused<Mistake::wider_outer>("Faulty: it must live within Level");
    check_refused<Mistake::unlisted_subobject>("Faulty: its default subobject's class Unlisted is in no loaded module");
    check_refused(module_of<Sound, Orphan>(), "Orphan: its parent Unlisted is in no loaded module");
    check_refused(module_of<Sound, Demanding>(), "Demanding: it needs a default constructor");
    check_refused(module_of<Sound, Endless>(), "Endless would be more than 32 outers deep");
    check_refused(module_of<Sound, elsewhere::Sound>(), "Sound: two classes have that name");
}

TEST_CASE("two modules cannot share a class name") {
    Rig rig(module_of<Sound>("first"));
    SHEAF_CHECK_THROWS_SAYING(rig.engine.load_module(module_of<elsewhere::Sound>("second")),
                              "Sound: the module first already has a class of that name");
}

}  // namespace core_tests::description_mistakes
