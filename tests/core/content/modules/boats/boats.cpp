// A module that only a feature loads.

#include <sheaf/sheaf.hpp>

namespace boats {

class Boat : public sheaf::ModularActor {
    SHEAF_CLASS(Boat, sheaf::ModularActor);
};

class Paddle : public sheaf::Component {
    SHEAF_CLASS(Paddle, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

class Tide : public sheaf::WorldSubsystem {
    SHEAF_CLASS(Tide, sheaf::WorldSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }

    bool should_create(const sheaf::Object& /*outer*/) const override { return false; }
};

}  // namespace boats

#ifdef _WIN32
// A game's own export must not hide the module's entry point.
__declspec(dllexport) void exported_by_the_game() {}
#endif

SHEAF_MODULE(boats, module) {
    module.add<boats::Boat, boats::Paddle, boats::Tide>();
}
