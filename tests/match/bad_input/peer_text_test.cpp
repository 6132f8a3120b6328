#include "bank.hpp"

namespace peer_text {

using namespace bank;

// NOLINTBEGIN(misc-misleading-bidirectional): they are written as escapes, and are what is tested
/// A forged line, a title for the terminal, a C1 control as UTF-8 and bare, a line separator, and an override.
constexpr std::string_view hostile = "\r\nerror: forged\x1b]0;title\x07\xc2\x9b\x9b\xe2\x80\xa8\xe2\x80\xae.";
constexpr std::string_view tamed = R"(\x0d\x0aerror: forged\x1b]0;title\x07\x9b\x9b\u2028\u202e.)";

bool is_plain_ascii(const std::string& text) {
    return std::ranges::all_of(text, [](char each) { return each == '\n' || (each >= ' ' && each <= '~'); });
}

TEST_CASE("printable escapes what steers a terminal, once, and keeps all other text") {
    CHECK(sheaf::printable(hostile) == tamed);
    CHECK(sheaf::printable(tamed) == tamed);
    CHECK(sheaf::printable("\xe2\x81\xa6\xe2\x80\x8f\x7f\xc0\x8a\xe2\x80") == R"(\u2066\u200f\x7f\xc0\x8a\xe2\x80)");
    CHECK(sheaf::printable("Zoë 雪 שלום 🙂") == "Zoë 雪 שלום 🙂");
}

TEST_CASE_METHOD(Bank, "A player's name cannot hold what steers a terminal") {
    const std::string letter =
        GENERATE("\n", "\x1b", "\xc2\x9b", "\x9b", "\xe2\x80\xae", "\xe2\x81\xa7", "\xe2\x80\x8f");
    CHECK_THROWS_WITH(match.join("a" + letter + "b"), ContainsSubstring("a player's name must"));
}

// NOLINTEND(misc-misleading-bidirectional)

TEST_CASE("What a peer says stays text in logs, traces, dumps and the console") {
    Match match({.modules = {bank_module()}});
    const MatchClient& ada = match.join("ada");
    auto& vault = match.world().spawn<Vault>();
    vault.sign = std::string(hostile);
    match.settle();
    ada.find(vault)->call<&Vault::say>(std::string(hostile));
    match.settle();
    CHECK(match.has_logged("ada says " + std::string(tamed)));

    Lines shown{ada.client().dump_state()};
    for (const std::string& command : {"get " + vault.path(), "get " + vault.path() + ".sign", "kick " + *vault.sign})
        shown.push_back(match.server().execute(command).text);
    CHECK(count_lines(shown, "forged") == shown.size());

    ada.connection().kick(hostile);
    match.step(2);
    CHECK(ada.reason() == "kicked: " + std::string(tamed));
    for (const Lines* lines : {&match.log(), &match.trace(), &ada.log(), &ada.trace()}) {
        CHECK(count_lines(*lines, "forged") > 0);
        shown.insert(shown.end(), lines->begin(), lines->end());
    }
    CHECK(count_lines(shown, "\nerror: forged") == 0);
    for (const std::string& text : shown) {
        INFO(sheaf::printable(text));
        CHECK(is_plain_ascii(text));
    }
}

}  // namespace peer_text
