// A module in two builds. Each kind of symbol that a loader might take from the wrong one says which it came from.

#include <sheaf/serialize.hpp>
#include <sheaf/sheaf.hpp>

#include <string>

namespace probe {

inline int from_inline_function() {
    return SHEAF_PROBE_BUILD;
}

inline int& from_local_static() {
    static int build = from_inline_function();
    return build;
}

struct Reading {
#if SHEAF_PROBE_BUILD == 2
    std::string unit = "volts";
#endif
    int value = 0;

    template <class Archive>
    void serialize(Archive& archive) {
#if SHEAF_PROBE_BUILD == 2
        archive(CEREAL_NVP(unit));
#endif
        archive(CEREAL_NVP(value));
    }
};

class Probe : public sheaf::Actor {
    SHEAF_CLASS(Probe, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::reading_>("reading").on_rep<&Self::report>();
        type.property<&Self::scale_>("range");
        type.command<&Self::measure>("measure");
    }

    void on_begin_play() override {
        if (has_authority()) scale_ = engine().table<Reading>("readings").find("full");
        report();
    }

    void measure(int value) {
        reading_.edit().value = value;
        report();
    }

    virtual int from_virtual_function() const { return SHEAF_PROBE_BUILD; }

    void report() const {
        const int full = scale_.get() ? scale_.get()->value : 0;
        log().info("reads " + std::to_string(reading_.get().value) + " of " + std::to_string(full) + " in build " +
                   std::to_string(from_inline_function()) + std::to_string(from_local_static()) + from_inline_static +
                   std::to_string(from_virtual_function()));
    }

    static inline const std::string from_inline_static = std::to_string(SHEAF_PROBE_BUILD);
    sheaf::Replicated<Reading> reading_;
    sheaf::Replicated<sheaf::Row<Reading>> scale_;
};

class Greet : public sheaf::FeatureAction {
    SHEAF_CLASS(Greet, sheaf::FeatureAction);

    sheaf::Result<void> on_activate() override {
        log().info("hello from build " + std::to_string(from_local_static()));
        if (has_authority() && game_instance()->current_world() != nullptr)
            probe_ = game_instance()->current_world()->spawn<Probe>();
        return {};
    }

    void on_deactivate() override {
        if (probe_) probe_->destroy();
    }

    sheaf::Ref<Probe> probe_;
};

}  // namespace probe

SHEAF_MODULE(probe, module) {
    module.add<probe::Probe, probe::Greet>().table<probe::Reading>("readings");
}
