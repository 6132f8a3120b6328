#include "bank.hpp"

#include <utility>

namespace bank {
namespace {

MatchOptions with_the_bank(MatchOptions options) {
    options.modules = {bank_module()};
    options.trace = false;
    return options;
}

}  // namespace

void Drawer::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated().server_rpc<&Self::pull>("pull").open_to_all();
}

void Vault::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated();
    type.property<&Self::gold>("gold");
    type.property<&Self::sign>("sign");
    type.property<&Self::onion>("onion");
    type.property<&Self::branches>("branches");
    type.server_rpc<&Self::open>("open").reliable();
    type.server_rpc<&Self::knock>("knock").reliable().open_to_all();
    type.server_rpc<&Self::tap>("tap").open_to_all();
    type.client_rpc<&Self::whisper>("whisper").reliable();
    type.multicast_rpc<&Self::announce>("announce").reliable();
    type.server_rpc<&Self::show>("show").reliable().open_to_all();
    type.server_rpc<&Self::say>("say").reliable().open_to_all();
    type.server_rpc<&Self::stack>("stack").reliable().open_to_all();
    type.server_rpc<&Self::deliver>("deliver").reliable().open_to_all();
    type.server_rpc<&Self::peel>("peel").reliable().open_to_all();
    type.server_rpc<&Self::cash>("cash").reliable().open_to_all();
}

sheaf::ModuleDefinition bank_module() {
    return {"bank", [](sheaf::ModuleBuilder& module) { module.add<Vault, Drawer>(); }};
}

Bank::Bank(MatchOptions options)
    : match(with_the_bank(std::move(options))),
      ada(match.join("ada")),
      bob(match.join("bob")),
      vault(match.world().spawn<Vault>()) {
    match.settle();
}

void Bank::expect_ada_gone(const std::string& reason) {
    REQUIRE(match.step_until([&] { return !ada.is_connected() && match.game().connections().size() == 1; }, 30));
    CHECK_THAT(ada.reason(), ContainsSubstring(reason));
    CHECK(match.has_logged(reason));
    vault.gold += 1;
    match.settle();
    CHECK(bob.find(vault)->gold.get() == vault.gold.get());
    CHECK(match.server().state() == sheaf::ServerState::running);
}

}  // namespace bank
