// What a server can make a client hold or do.

#include "forger.hpp"
#include "proxy/apply/channel_receiver.hpp"
#include "raw_peer.hpp"
#include "wire/bunch_codec.hpp"

#include <sheaf/testing/detail/memory_network.hpp>

namespace server_limits {

using namespace bank;
using namespace sheaf::detail;
namespace limits = sheaf::limits;

/// A client's reader of packets, by itself.
struct Reader {
    /// Sends a packet with one bunch, and gives the problem with it.
    std::string receive(ChannelId channel, BunchForm form, const std::function<void(BitWriter&)>& write_bunch) {
        BitWriter out;
        write_packet_prefix(out, {});
        ChannelSequence channels;
        channels.write(out, channel);
        write_bunch_form(out, form);
        write_bunch(out);
        channels.write_end(out);
        return receiver.receive(out.view(), ++number).error();
    }
    std::string receive_fragment(ChannelId channel, std::size_t index, BitView bits) {
        return receive(channel, BunchForm::fragment, [&](BitWriter& out) {
            write_joint_tag(out, std::nullopt);
            write_fragment(out, {.message_id = 1, .index = index, .count = 1000, .bits = bits});
        });
    }

    sheaf::Engine engine{{.net_mode = sheaf::NetMode::client}};
    GuidTable guids{engine, 100};
    Notifications notifications;
    ReplicaWriter writer{guids, notifications};
    ProxyObserver no_observer;
    DeferredCallbacks callbacks{engine, guids, writer, notifications, no_observer};
    BunchApplier applier{guids, writer, callbacks};
    ChannelReceiver receiver{engine, 100, guids, writer.layouts(), applier, no_observer};
    PacketNumber number = 0;
};

TEST_CASE_METHOD(Reader, "A client holds the channels that were used, whatever their numbers, up to its limit") {
    for (ChannelId used = 1; used <= 100; ++used) {
        REQUIRE(receive_fragment(limits::channel_ids - used, 999, {}).empty());
        REQUIRE(receiver.entries().size() == used);
    }
    CHECK_THAT(receive_fragment(0, 999, {}), ContainsSubstring("ClientOptions::max_objects"));
}

TEST_CASE_METHOD(Reader, "A client holds only so many parts of bunches that never become whole") {
    BitWriter part;
    part.write_string(std::string(limits::partial_bytes / 16, 'x'));
    std::size_t accepted = 0;
    std::string problem;
    while (accepted < 40 && (problem = receive_fragment(0, accepted, part.view())).empty()) ++accepted;
    CHECK(accepted == 31);
    CHECK_THAT(problem, ContainsSubstring("limits::partial_bytes"));
}

TEST_CASE_METHOD(Reader, "A client holds only so many exported names") {
    const std::string problem = receive(0, BunchForm::general, [](BitWriter& out) {
        write_bunch_header(out, {});
        for (std::uint64_t index = 10; index < 1000; ++index) {
            const Export name{.guid = sheaf::NetGuid::make(index, true), .name = "nowhere"};
            out.write_bool(true);
            write_export(out, std::array{&name}, {});
        }
    });
    CHECK_THAT(problem, ContainsSubstring("ClientOptions::max_objects"));
    CHECK(guids.find_export(sheaf::NetGuid::make(100, true)) != nullptr);
    CHECK(guids.find_export(sheaf::NetGuid::make(200, true)) == nullptr);
}

TEST_CASE("A client holds only so many objects and pending references, and the others play on") {
    Match match({.modules = {bank_module()}, .trace = false});
    const MatchClient& ada = match.join("ada", {.configure_client = [](auto& options) { options.max_objects = 100; }});
    const MatchClient& bob = match.join("bob");
    auto& vault = match.world().spawn<Vault>();
    const auto add_branches = [&, are_hidden = GENERATE(true, false)](int count) {
        for (; count > 0; --count) {
            auto& branch = match.world().spawn<Vault>();
            if (are_hidden) branch.set_relevance(sheaf::Relevance::owner_only());
            vault.branches.push_back(branch);
        }
        match.step(3);
    };

    // Those that have gone do not count.
    for (int round = 0; round < 5; ++round) {
        for (const Ref<Vault>& branch : vault.branches) branch->destroy();
        vault.branches.clear();
        match.settle();
        add_branches(80);
        REQUIRE(ada.is_connected());
    }
    add_branches(50);
    CHECK_THAT(ada.reason(), ContainsSubstring("ClientOptions::max_objects"));
    CHECK(bob.differences() == Lines{});
}

TEST_CASE_METHOD(Bank, "A client leaves a server whose value nests too deeply") {
    vault.onion = Onion{limits::value_depth};
    match.step();
    CHECK_THAT(ada.reason(), ContainsSubstring("Vault.onion") && ContainsSubstring("limits::value_depth"));
}

TEST_CASE_METHOD(Bank, "A client that unloads a class which the server still replicates leaves with that reason") {
    ada.engine().open_level({});
    ada.engine().unload_module("bank");
    vault.gold = 1;
    expect_ada_gone("unloaded bank/Vault");
}

TEST_CASE("A client leaves a server that floods it with control messages") {
    MemoryNetwork network;
    duel::RawPeer server{network.listen()};
    sheaf::Client client{
        {.levels = {{.name = "empty"}}, .player_name = "ada", .log_sink = [](sheaf::LogLevel, std::string_view) {}},
        {.transport = network.connect(), .clock = [] { return NetTime(0); }}};
    client.tick();
    server.listen();
    server.send(Welcome{1, 30});
    server.send(Sync{.number = 1, .level = {"empty", "game", 0, {{5}, {7}}}, .schema = Schema{}});
    server.send(Joined{});
    const auto flood = [&](std::size_t count) {
        for (; count > 0; --count) server.send(FirstView{});
        client.tick();
    };
    flood(9 * limits::messages_per_second);
    REQUIRE(client.state() == sheaf::ClientState::connected);
    flood(limits::messages_per_second);
    CHECK_THAT(client.disconnection().value().reason, ContainsSubstring("limits::messages_per_second"));
}

}  // namespace server_limits
