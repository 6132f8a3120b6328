#include "catch.hpp"

#include <sheaf/net/detail/token_validator.hpp>
#include <sheaf/readers/dump_reader.hpp>
#include <sheaf/testing.hpp>

#include <fstream>
#include <sstream>

// The files in samples/ are what users stored with the first release. Never change one: add the new version beside it.
// Traces and replays have theirs in their own tests.
namespace stored_samples {

class Portcullis : public sheaf::Component {
    SHEAF_CLASS(Portcullis, sheaf::Component);
};

class Gate : public sheaf::ModularActor {
    SHEAF_CLASS(Gate, sheaf::ModularActor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::is_open>("is_open");
        type.property<&Self::tolls>("tolls");
        type.property<&Self::hours>("hours");
        type.property<&Self::twin>("twin");
        type.property<&Self::title>("name");
    }

public:
    sheaf::Replicated<bool> is_open;
    sheaf::ReplicatedMap<std::string, int> tolls;
    sheaf::ReplicatedArray<int> hours;
    sheaf::Replicated<sheaf::Ref<Gate>> twin;
    sheaf::Replicated<std::string> title;
};

SHEAF_MODULE(gates, module) {
    module.add<Portcullis, Gate>();
}

std::string sample(const std::string& name) {
    std::ostringstream text;
    text << std::ifstream(SAMPLES "/" + name, std::ios::binary).rdbuf();
    return text.str();
}

TEST_CASE("A level and a feature of format 1 still open") {
    sheaf::testing::Match match({.modules = {gates_module()}, .content_dirs = {SAMPLES}, .level = "format1"});
    const auto gates = match.world().actors<Gate>();
    REQUIRE(gates.size() == 2);
    const Gate& north = *gates[0];
    CHECK(north.location.get() == sheaf::Vec3(0, 12.5F, -3));
    CHECK(north.rotation->yaw == 90);
    CHECK(north.is_open.get());
    CHECK(north.tolls.at("cart") == 16);
    CHECK(north.tolls.at("rider") == 2);
    CHECK(north.hours[1] == 18);
    CHECK(north.twin.get().get() == gates[1]);
    CHECK(north.title.get() == "Old gate");

    REQUIRE(match.game().subsystem<sheaf::FeatureManager>()->activate("format1"));
    CHECK(north.component<Portcullis>() != nullptr);
}

TEST_CASE("Dumps of format 1 still open") {
    const std::string server = sample("format1-server.json");
    CHECK(sheaf::detail::compare_dumps(server, sample("format1-client.json")).empty());
    CHECK_FALSE(sheaf::detail::compare_dumps(server, sample("format1-client.json"), "bob").empty());
}

TEST_CASE("A key file and a join token of format 1 still open") {
    const sheaf::PublicKey key = sheaf::SecretKey::parse(sample("format1.key")).value().public_key();
    CHECK(key.text() == "210e7cec5c58e03f8ced159f52fd143863db8f08eb780e4b8768e2f54026ccf7");

    const std::string line = sample("format1.token");
    const std::string text = line.substr(0, line.find('\n'));
    const sheaf::JoinGrant grant = sheaf::detail::JoinToken::read(text).value().grant;
    CHECK(grant.identity == "account-7");
    CHECK(grant.server_key == key);
    CHECK(grant.server_name == "eu-1");
    CHECK(grant.lifetime == std::chrono::minutes(1));
    CHECK(sheaf::detail::JoinToken::is_signed_by(text, key));
}

}  // namespace stored_samples
