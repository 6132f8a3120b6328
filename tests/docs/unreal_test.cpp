#include <sheaf/testing.hpp>

#include <unreal.md.hpp>

namespace docs::unreal {

TEST_CASE("unreal.md: the lamp obeys its owner, and a refusal disconnects nobody") {
    sheaf::testing::Match match({.modules = {lamps_module()}});
    const sheaf::testing::MatchClient& ada = match.join("ada");
    auto& lamp = match.world().spawn<Lamp>();
    lamp.set_owning_connection(&ada.connection());
    match.settle();

    ada.find(lamp)->request_brightness(7);
    ada.find(lamp)->request_brightness(11);
    match.settle();
    CHECK(ada.find(lamp)->brightness == 7);
    CHECK(ada.has_logged("brighter"));
    CHECK(ada.is_connected());
    CHECK(ada.connection().stats().refused_calls == 1);
}

}  // namespace docs::unreal
