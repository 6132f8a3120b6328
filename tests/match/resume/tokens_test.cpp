#include "away.hpp"

#include <sheaf/net/join_token.hpp>

namespace tokens_test {

using namespace duel;

struct Rig {
    sheaf::SecretKey issuer = sheaf::SecretKey::generate();
    sheaf::SecretKey server_key = sheaf::SecretKey::generate();
    Match match{in_level("yard", [this](ServerOptions& options) {
        options.key = server_key;
        options.token_issuers = {issuer.public_key()};
    })};
    MatchClient& ada = join_as_ada("account-1");

    MatchClient& join_as_ada(const std::string& identity) {
        const std::string token =
            make_join_token(issuer, {.identity = identity, .server_key = server_key.public_key()});
        return match.join("ada",
                          {.configure_client = [&](sheaf::ClientOptions& options) { options.join_token = token; }});
    }
};

TEST_CASE("a return needs no new join token") {
    Rig rig;
    send_away(rig.match, rig.ada);
    bring_back(rig.match, rig.ada);
    CHECK(rig.ada.connection().identity() == "account-1");
}

TEST_CASE("only a token for the same identity replaces a player, and only one who is away") {
    Rig rig;
    CHECK(rig.join_as_ada("account-1").reason() == "refused: the name ada is taken");
    send_away(rig.match, rig.ada);
    CHECK_THAT(rig.join_as_ada("account-2").reason(), ContainsSubstring("taken by a player who is away"));
    CHECK(rig.join_as_ada("account-1").is_connected());
    CHECK(rig.match.game().connections().size() == 1);

    rig.ada.restore();
    run_until_disconnected(rig.match, rig.ada);
    CHECK(rig.ada.reason() == "kicked: the same player has joined anew");
}

}  // namespace tokens_test
