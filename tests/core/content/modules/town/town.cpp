#include "town.hpp"

namespace town {

Journal& journal(const sheaf::Object& context) {
    return *context.find_subsystem<Journal>();
}

void note(const sheaf::Object& context, const std::string& line) {
    journal(context).lines.push_back(line);
}

void Lock::describe(sheaf::ClassBuilder<Self>& type) {
    type.field<&Self::code>("code");
}

void Gate::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated().default_subobject<&Self::lock>("lock");
    type.property<&Self::open>("open");
    type.property<&Self::health>("health").range(0, 100);
    type.property<&Self::width>("width").range(0.1F, 9.9F);
}

void Chest::describe(sheaf::ClassBuilder<Self>& type) {
    type.field<&Self::label>("name").field<&Self::slots>("slots").field<&Self::wood>("wood");
    type.field<&Self::weight>("weight").field<&Self::prices>("prices");
    type.field<&Self::key_for>("key_for").field<&Self::kind>("kind").field<&Self::guard>("guard");
    type.property<&Self::loot>("loot");
    type.property<&Self::runes>("runes");
    type.property<&Self::gate>("gate");
}

void Announce::describe(sheaf::ClassBuilder<Self>& type) {
    type.field<&Self::text_>("text").field<&Self::fails_>("fails");
    type.field<&Self::repeats_>("repeats").field<&Self::activates_>("activates");
}

sheaf::Result<void> Announce::check() const {
    if (text_.empty()) return sheaf::Error{"it has nothing to say"};
    return {};
}

sheaf::Result<void> Announce::on_activate() {
    if (fails_) return sheaf::Error{"the crier is hoarse"};
    if (!activates_.empty()) return find_subsystem<sheaf::FeatureManager>()->activate(activates_);
    if (repeats_) set_repeating_timer(0s, [this] { note(*this, feature_name() + " again"); });
    note(*this, text_ + " on");
    return {};
}

class GateCheck : public sheaf::LevelCheck {
    SHEAF_CLASS(GateCheck, sheaf::LevelCheck);

    void check(const sheaf::World& world, sheaf::LevelReport& report) override {
        for (const Gate* gate : world.actors<Gate>()) {
            if (gate->open && gate->lock->code != 0) report.error(*gate, "it is open but locked");
            if (gate->health == 0) report.warn(*gate, "it is in ruins");
        }
    }
};

}  // namespace town

SHEAF_MODULE(town, module) {
    using namespace town;
    module.add<Journal, Lock, Gate, Chest, House, Inn, Tent, Lamp, Flag, Fuse, Announce, GateCheck>();
    module.add<Office, Treasury, Customs, Council, Hall>();
    module.add<PawnWatch, ControllerWatch, ModeWatch, Villager, TownMode>();
}
