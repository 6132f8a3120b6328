#pragma once

#include <catch.hpp>
#include <sheaf/sheaf.hpp>

#include <string>
#include <utility>

namespace core_tests {

/// A module of these classes.
template <class... Classes>
sheaf::ModuleDefinition module_of(std::string name = "test") {
    return {std::move(name), [](sheaf::ModuleBuilder& module) { module.add<Classes...>(); }};
}

/// Writes `Class.event` in the log, which a `Journal` collects.
inline void note(const sheaf::Object& object, const std::string& event) {
    object.log().info(object.type().class_name() + "." + event);
}

/// All that an engine logs, in order.
class Journal {
public:
    sheaf::LogSink sink() {
        return [this](sheaf::LogLevel, std::string_view line) { text_.append(text_.empty() ? "" : " ").append(line); };
    }
    /// The lines since the last call, joined by spaces.
    std::string take() { return std::exchange(text_, {}); }

private:
    std::string text_;
};

/// An engine with one module and an empty level.
struct Rig : Journal {
    explicit Rig(sheaf::ModuleDefinition module, sheaf::NetMode mode = sheaf::NetMode::standalone)
        : engine({.net_mode = mode, .modules = {std::move(module)}, .log_sink = sink()}) {
        engine.open_level({});
    }

    sheaf::GameInstance& game() const { return *engine.game(); }
    sheaf::World& world() const { return *game().current_world(); }
    template <class T = sheaf::Actor>
    T& spawn() {
        return world().spawn<T>();
    }
    /// Each tick lasts a tenth of a second.
    void tick(int count = 1) {
        for (int i = 0; i < count; ++i) engine.tick(0.1s);
    }

    sheaf::Engine engine;
};

/// A subsystem base that notes its callbacks.
template <class Base>
class Noting : public Base {
protected:
    void on_init() override { note(*this, "init"); }
    void on_uninit() override { note(*this, "uninit"); }
    void on_tick(sheaf::Seconds /*delta*/) override { note(*this, "tick"); }
};

}  // namespace core_tests

#define SHEAF_CHECK_THROWS_SAYING(expression, text) CHECK_THROWS_WITH(expression, ContainsSubstring(text))
