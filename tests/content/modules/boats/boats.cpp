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

}  // namespace boats

SHEAF_MODULE(boats, module) {
    module.add<boats::Boat, boats::Paddle>();
}
