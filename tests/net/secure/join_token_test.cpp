#include "catch.hpp"

#include <sheaf/net/detail/token_validator.hpp>

namespace join_token_test {

using namespace sheaf;
using namespace sheaf::detail;
using namespace std::chrono_literals;

struct Door {
    SecretKey issuer = SecretKey::generate();
    TokenTime start{1000000s};
    TokenValidator::Settings settings{.issuers = {SecretKey::generate().public_key(), issuer.public_key()},
                                      .server_key = SecretKey::generate().public_key(),
                                      .server_name = "eu-1",
                                      .started = start,
                                      .capacity = 4};
    TokenValidator gate{settings};
    JoinToken token{.issued = start, .grant = {"account-7", settings.server_key, "eu-1", 60s}};

    /// Spends a good token, and gives the refusal of any other.
    std::string present(const std::string& text, std::chrono::milliseconds after_start = 1s) {
        const TokenValidator::Verdict verdict = gate.check(text, start + after_start);
        if (verdict.token) gate.spend(*verdict.token);
        return verdict.token ? "welcome " + verdict.token->grant.identity : verdict.refusal;
    }
};

TEST_CASE("a join token works once") {
    Door door;
    const std::string text = door.token.sign(door.issuer);
    CHECK(door.present(text) == "welcome account-7");
    CHECK(door.present(text) == "the join token has been used");
    door.token.id[0] = 1;
    CHECK(door.present(door.token.sign(door.issuer)) == "welcome account-7");
}

TEST_CASE("a join token is good only for its issuer, its server and its time") {
    Door door;
    const auto refusal = [&](std::chrono::milliseconds at = 1s) {
        return door.present(door.token.sign(door.issuer), at);
    };
    SECTION("none") {
        CHECK(door.present("") == "the server requires a join token");
    }
    SECTION("another issuer") {
        door.issuer = SecretKey::generate();
        CHECK(refusal() == "the join token is not signed by an issuer that the server trusts");
    }
    SECTION("another server") {
        door.token.grant.server_name = GENERATE("eu-2", "");
        CHECK(refusal() == "the join token is for a server with another name");
        door.token.grant.server_key = door.issuer.public_key();
        CHECK(refusal() == "the join token is for a server with another key");
    }
    SECTION("expiry") {
        CHECK(refusal(60s) == "the join token has expired");
        CHECK(refusal(60s - 1ms) == "welcome account-7");
    }
    SECTION("an issuer whose clock is ahead") {
        door.token.issued += 12s;
        CHECK(refusal(1s) == "the join token comes from the future; check the clocks");
        CHECK(refusal(2s) == "welcome account-7");
    }
    SECTION("a restart with the same key") {
        CHECK(refusal() == "welcome account-7");
        door.settings.started += 2s;
        door.gate = TokenValidator(door.settings);
        CHECK(refusal(3s) == "the join token was made before the server started");
    }
}

TEST_CASE("no letter of a join token can be changed, added or left out") {
    Door door;
    const std::string text = door.token.sign(door.issuer);
    for (std::size_t index = 0; index < text.size(); ++index) {
        std::string changed = text;
        changed[index] = text[index] == 'A' ? 'B' : 'A';
        CHECK(!door.gate.check(changed, door.start).token);
        CHECK(!door.gate.check(text.substr(0, index), door.start).token);
    }
    for (const char* more : {"A", "AAAA", "=", " "}) CHECK(!door.gate.check(text + more, door.start).token);
    CHECK(door.gate.check(text, door.start).token);
}

TEST_CASE("the memory of used tokens is bounded, and a forgotten one still does not pass") {
    Door door;
    std::vector<std::string> texts;
    for (const int millisecond : {3, 1, 2, 5, 4, 6, 9, 8, 7, 10}) {
        door.token.issued = door.start + millisecond * 1ms;
        texts.push_back(door.token.sign(door.issuer));
        CHECK(door.present(texts.back()) == "welcome account-7");
        CHECK(door.gate.remembered() <= 4);
        for (const std::string& used : texts) CHECK(!door.gate.check(used, door.start).token);
    }
    CHECK(door.present(texts.front()) == "the join token is older than the server can remember");
}

TEST_CASE("the largest grant fits a hello, and one out of range is named") {
    const SecretKey issuer = SecretKey::generate();
    const JoinGrant largest{std::string(255, '\xff'), issuer.public_key(), std::string(255, 'n'), 30 * 24h};
    const std::string text = make_join_token(issuer, largest);
    CHECK(text != make_join_token(issuer, largest));
    CHECK(text.size() <= max_join_token_bytes);
    const JoinGrant read = JoinToken::read(text).value().grant;
    CHECK((read.identity == largest.identity && read.server_name == largest.server_name));
    CHECK(read.lifetime == largest.lifetime);

    const auto check_refused = [&](const JoinGrant& grant, const char* word) {
        CHECK_THROWS_WITH(make_join_token(issuer, grant), ContainsSubstring(word));
    };
    check_refused({"", largest.server_key}, "identity");
    check_refused({largest.identity + "x", largest.server_key}, "identity");
    check_refused({"ada"}, "its server's key");
    check_refused({"ada", largest.server_key, largest.server_name + "x"}, "name");
    check_refused({"ada", largest.server_key, "", 0s}, "lifetime");
    check_refused({"ada", largest.server_key, "", 1s * std::numeric_limits<double>::quiet_NaN()}, "lifetime");
    check_refused({"ada", largest.server_key, "", largest.lifetime + 1ms}, "lifetime");
}

}  // namespace join_token_test
