#pragma once

#include "rink.hpp"

/// Bodies that only the server moves, sent and drawn in each of the ways that there are.
namespace sky {

using namespace rink;  // NOLINT(google-build-using-namespace)

/// The angle between two orientations.
inline float degrees_between(Quat a, Quat b) {
    const glm::dquat turn = glm::dquat(a) * glm::conjugate(glm::dquat(b));
    return static_cast<float>(
        glm::degrees(2 * std::atan2(glm::length(glm::dvec3(turn.x, turn.y, turn.z)), std::abs(turn.w))));
}

class Flyer : public sheaf::Actor {
    SHEAF_CLASS(Flyer, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::location>("location").interpolated();
        type.property<&Self::orientation>("orientation").bits(12).interpolated().as_orientation();
        type.multicast_rpc<&Self::note>("note").reliable();
        type.multicast_rpc<&Self::burst>("burst").reliable().at_view_time();
    }
    void on_end_play(sheaf::EndPlayReason /*reason*/) override { tell("end"); }
    void tell(const char* event) const {
        if (listener) listener(event);
    }

public:
    void note() { tell("note"); }
    void burst() { tell("burst"); }

    sheaf::Replicated<Quat> orientation;
    std::function<void(const std::string&)> listener;
};

class Glider : public Flyer {
    SHEAF_CLASS(Glider, Flyer);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.property<&Self::location>("location").extrapolated(0.05);
        type.property<&Self::orientation>("orientation").extrapolated(0.5);
    }
};

class SlowFlyer : public Flyer {
    SHEAF_CLASS(SlowFlyer, Flyer);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.max_update_rate(5); }
};

class FarFlyer : public Flyer {
    SHEAF_CLASS(FarFlyer, Flyer);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.update_rate_by_distance({{30, 60}, {100, 20}, {300, 5}});
    }
};

class Spark : public Flyer {
    SHEAF_CLASS(Spark, Flyer);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.ends_at_view_time(); }
};

class Fuse : public sheaf::Component {
    SHEAF_CLASS(Fuse, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::length>("length");
        type.multicast_rpc<&Self::hiss>("hiss").reliable();
    }

public:
    void hiss() { log().info("hiss"); }

    sheaf::Replicated<int> length = 0;
};

/// It is drawn far behind, so that much can happen while its events wait.
class Missile : public SlowFlyer {
    SHEAF_CLASS(Missile, SlowFlyer);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.ends_at_view_time().default_subobject<Fuse>("fuse");
        type.property<&Self::target>("target").on_rep<&Self::on_target>();
    }
    void on_target() { log().info(target.get() ? "locked on" : "target lost"); }

public:
    sheaf::Replicated<sheaf::Ref<sheaf::Actor>> target;
};

inline sheaf::ModuleDefinition sky_module() {
    return {"sky", [](sheaf::ModuleBuilder& module) {
                module.add<Flyer, Glider, SlowFlyer, FarFlyer, Spark, Fuse, Missile, race::Runner>();
            }};
}

struct Sky : race::Race {
    explicit Sky(MatchOptions options = {.tick_rate = 60, .link = clean_link})
        : Race(with_sky(std::move(options)), 60) {}

    static MatchOptions with_sky(MatchOptions options) {
        options.modules = {sky_module()};
        return options;
    }

    /// Runs `move` on each of the server's ticks, with the time.
    static void animate(const sheaf::Actor& actor, const std::function<void(float)>& move) {
        const auto now = [&actor, move] { move(static_cast<float>(actor.engine().time().count())); };
        now();
        actor.set_repeating_timer(0s, now);
    }
    float view_time() const { return static_cast<float>(ada.engine().smoothing().view_time().count()); }
    /// What the server sends in that time.
    double bytes_in(Seconds time, const std::function<void()>& after_frame = {}) {
        const std::uint64_t before = server().counters().bytes_sent;
        play(time, after_frame);
        return static_cast<double>(server().counters().bytes_sent - before);
    }

    MatchClient& ada = join("ada");
};

}  // namespace sky
