#include "game/motion.hpp"

#include <glm/gtc/quaternion.hpp>

#include <string>

namespace sim {

void Glider::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated();
    type.property<&Self::location>("location").precision(0.01).extrapolated(0.05);
    type.property<&Self::orientation>("orientation").bits(12).extrapolated(0.5).as_orientation();
}

void Glider::fly() {
    if (speed == 0 || attach_parent() != nullptr) return;
    // Only arithmetic and roots, which round alike on every platform.
    orientation = glm::normalize(sheaf::Quat(1, speed / 50, 0, speed / 20) * orientation.get());
    location += orientation.get() * sheaf::Vec3(speed, 0, 0);
}

void Flare::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated();
    type.property<&Self::location>("location").precision(0.01).interpolated().predicted();
    type.property<&Self::shot>("shot");
    type.step<&Self::fly>();
}

void Flare::on_begin_play() {
    if (first_shot_ != 0) complain("began a flare twice");
    first_shot_ = shot;
    began_as_stand_in_ = !has_authority() && !net_guid();
}

void Flare::on_end_play(sheaf::EndPlayReason /*reason*/) {
    if (shot != first_shot_)
        complain("took shot " + std::to_string(shot) + " for its own shot " + std::to_string(first_shot_));
    Listener* listener = find_subsystem<Witness>()->listener;
    if (listener != nullptr && began_as_stand_in_) listener->stand_in_ended(static_cast<bool>(net_guid()));
}

void Flare::fly(const sheaf::Step& /*step*/) {
    location.edit().y += 1;
    if (has_authority() && ++age_ == 20) destroy();
}

void Flare::complain(const std::string& complaint) const {
    if (Listener* listener = find_subsystem<Witness>()->listener) listener->complain(complaint);
}

}  // namespace sim
