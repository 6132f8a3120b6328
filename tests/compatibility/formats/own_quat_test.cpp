// A game that brought its own cereal function for glm::quat, as the first release required.

#include <sheaf/serialize.hpp>
#include <sheaf/testing.hpp>

#include <catch.hpp>

namespace glm {
template <class Archive>
void serialize(Archive& archive, quat& value) {
    archive(value.w, value.x, value.y, value.z);
}
}  // namespace glm

namespace own_quat {

class Gyro : public sheaf::Actor {
    SHEAF_CLASS(Gyro, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated().property<&Self::spin>("spin"); }

public:
    sheaf::Replicated<glm::quat> spin;
};

SHEAF_MODULE(gyros, module) {
    module.add<Gyro>();
}

TEST_CASE("A game's own cereal function for a quaternion is still used") {
    sheaf::testing::Match match({.modules = {gyros_module()}});
    const sheaf::testing::MatchClient& ada = match.join("ada");
    auto& gyro = match.world().spawn<Gyro>();
    gyro.spin = glm::quat(1, 2, 3, 4);
    match.settle();
    CHECK(*ada.find(gyro)->spin == glm::quat(1, 2, 3, 4));
}

}  // namespace own_quat
