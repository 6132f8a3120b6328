#include <sheaf/sheaf.hpp>

namespace duel {

class Plating : public sheaf::Component {
    SHEAF_CLASS(Plating, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated().property<&Self::layers_>("layers"); }
    void on_begin_play() override {
        if (has_authority()) layers_ = 3;
    }

    sheaf::Replicated<int> layers_ = 0;
};

}  // namespace duel

SHEAF_MODULE(duel_armour, module) {
    module.add<duel::Plating>();
}
