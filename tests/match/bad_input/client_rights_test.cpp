#include "forger.hpp"

namespace client_rights {

using namespace bank;
using sheaf::RefState;
using sheaf::Relevance;

TEST_CASE_METHOD(Bank, "A client's writes and spawns stay on that client, even for an actor that it owns") {
    vault.set_owning_connection(&ada.connection());
    match.settle();
    copy().gold = 1000;
    copy().branches.push_back(copy());
    copy().add_component<Drawer>();
    ada.world().spawn<Vault>().gold = 5;
    match.step(10);
    CHECK(vault.gold.get() == 0);
    CHECK(vault.branches.empty());
    CHECK(vault.components().empty());
    CHECK(match.world().actors<Vault>().size() == 1);
    CHECK(bob.differences() == Lines{});
}

TEST_CASE_METHOD(CrookedBank, "A client that sends the server a server's packet is dropped, and changes nothing") {
    // What would set a property and create an actor, were the two directions alike.
    std::vector<std::uint8_t> update;
    bob.to_client().tap([&](std::span<const std::uint8_t> packet) { update.assign(packet.begin(), packet.end()); });
    vault.gold = 1000;
    auto& other = match.world().spawn<Vault>();
    match.step();
    bob.to_client().tap({});
    vault.gold = 0;
    other.destroy();

    sheaf::detail::BitReader in(update);
    const sheaf::detail::BitView bits = in.read_view(in.remaining());
    for (std::size_t start = 0; start < bits.size; ++start)
        forger.send([&](Forger::Writer& out) { out.append(bits.slice(start, bits.size - start)); });
    expect_ada_gone("it sent a malformed");
    CHECK(vault.gold.get() == 1);
    CHECK(match.world().actors<Vault>().size() == 1);
}

TEST_CASE_METHOD(CrookedBank, "Naming an object that does not exist creates nothing") {
    const std::size_t objects = match.world().level().inners<sheaf::Object>().size();
    send({.target = {sheaf::NetGuid::make(900, false)}});
    send({.target = {match.world().level().net_guid(), {"NewVault"}}});
    send({.target = {{}, {"bank", "Default__Vault"}}, .rpc = index_of(vault, "knock")});
    match.step();
    CHECK(ada.connection().stats().refused_calls == 3);
    CHECK(match.world().level().inners<sheaf::Object>().size() == objects);
    CHECK(sheaf::cast<Vault>(vault.type().default_object())->calls == 0);
}

TEST_CASE_METHOD(CrookedBank, "The server runs no call that is not the client's to make") {
    vault.set_owning_connection(&ada.connection());
    auto& drawer = vault.add_component<Drawer>();
    match.step();
    call(vault, "open");
    call(drawer, "pull");
    REQUIRE(vault.calls == 1);
    REQUIRE(drawer.pulls == 1);

    std::string why;
    SECTION("a client RPC or a multicast") {
        call(vault, GENERATE("whisper", "announce"));
        why = "it is not a server RPC";
    }
    SECTION("on another player's actor, or nobody's, from the moment that it changes hands") {
        vault.set_owning_connection(GENERATE(true, false) ? &bob.connection() : nullptr);
        call(vault, "open");
        why = "does not own";
    }
    SECTION("on an actor that is hidden from it") {
        vault.set_owning_connection(&bob.connection());
        vault.set_relevance(Relevance::owner_only());
        match.step();
        call(vault, "knock");
        why = "does not see";
    }
    SECTION("on a subobject that is hidden from it") {
        vault.set_owning_connection(&bob.connection());
        vault.set_subobject_visibility(drawer, sheaf::Visibility::owner_only);
        match.step();
        call(drawer, "pull");
        why = "does not see";
    }
    CHECK(vault.calls == 1);
    CHECK(drawer.pulls == 1);
    CHECK(ada.connection().stats().refused_calls == 1);
    CHECK(match.has_logged(why));
}

TEST_CASE_METHOD(CrookedBank, "A client that calls an RPC which the class lacks is dropped") {
    call(vault, "no such RPC");
    expect_ada_gone("an RPC that Vault lacks");
}

TEST_CASE_METHOD(CrookedBank, "A Ref argument to what the caller cannot see is as one to what does not exist") {
    auto& hidden = match.world().spawn<Vault>();
    hidden.set_relevance(Relevance::owner_only());
    auto& secret = vault.add_component<Drawer>();
    vault.set_subobject_visibility(secret, sheaf::Visibility::owner_only);
    match.step();
    const auto shown = [&](sheaf::NetGuid guid) {
        vault.shown = nullptr;
        send({.target = {vault.net_guid()}, .rpc = index_of(vault, "show"), .references = {{guid}}});
        match.step();
        return vault.shown.state();
    };
    CHECK(shown(vault.net_guid()) == RefState::resolved);
    CHECK(shown(sheaf::NetGuid::make(900, false)) == RefState::gone);
    CHECK(shown(hidden.net_guid()) == RefState::gone);
    CHECK(shown(secret.net_guid()) == RefState::gone);
}

}  // namespace client_rights
