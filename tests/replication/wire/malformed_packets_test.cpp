#include "promises/random_game.hpp"
#include "stage.hpp"
#include "wire/bunch_codec.hpp"
#include "write_content.hpp"

#include <sheaf/net/detail/packet_stream.hpp>

#include <cstdlib>

namespace malformed_packets {

using namespace sample;
using promises::RandomGame;
using sheaf::NetGuid;
using sheaf::detail::Block;
using sheaf::testing::PacketLane;
using Bytes = PacketLane::Bytes;
using Kind = decltype(Block::kind);

/// Stands between the ends of a lane, and damages some of what passes.
class Vandal {
public:
    Vandal(PacketLane& lane, std::uint64_t seed) : lane_(lane), dice_(seed) {}

    /// Delivers what was sent since the last call, and gives how many packets it damaged.
    std::size_t pass_on(bool may_damage) {
        std::size_t damaged = 0;
        for (std::size_t i = 0; i < lane_.held().size(); ++i) {
            seen_.push_back(lane_.held()[i]);
            if (!may_damage || !dice_.one_in(3)) continue;
            lane_.replace(i, damage(seen_.back()));
            ++damaged;
        }
        lane_.release_all();
        lane_.hold();
        return damaged;
    }

private:
    Bytes damage(Bytes bytes) {
        // Most damage spares the header, or little else would ever be read.
        const std::size_t spared = dice_.one_in(8) ? 0 : std::min<std::size_t>(6, bytes.size() - 1);
        const auto any_place = [&] { return spared + below(bytes.size() - spared); };
        const std::size_t kind = below(8);
        if (kind > 1) {
            for (std::size_t flips = 1 + below(2); flips > 0; --flips)
                bytes[any_place()] ^= static_cast<std::uint8_t>(1U << below(8));
            return bytes;
        }
        const std::size_t cut = any_place();
        bytes.resize(cut);
        if (kind == 0) return bytes;
        const Bytes& other = seen_[below(seen_.size())];
        for (std::size_t at = dice_.one_in(2) ? cut : below(other.size()); at < other.size(); ++at)
            bytes.push_back(other[at]);
        return bytes;
    }

    std::size_t below(std::size_t end) { return static_cast<std::size_t>(dice_.below(end)); }

    PacketLane& lane_;
    RandomGame dice_;
    std::vector<Bytes> seen_;
};

struct Tally {
    std::size_t damaged = 0;
    std::size_t left = 0;
};

/// Victims join one after another, while a bystander plays the whole match.
void play_damaged_match(std::uint64_t seed, bool towards_server, Tally& tally) {
    RandomGame game(seed);
    Match match({.modules = {promises::promises_module(), game_module()},
                 .levels = {RandomGame::level()},
                 .seed = seed,
                 .trace = game.one_in(4)});
    const MatchClient& bystander = match.join("bystander");
    const MatchClient* victim = nullptr;
    std::optional<Vandal> vandal;
    int victims = 0;
    for (int tick = 0; tick < 120; ++tick) {
        if (victim != nullptr && victim->client().disconnection()) {
            CHECK_FALSE(victim->reason().empty());
            ++tally.left;
            victim = nullptr;
        }
        if (victim == nullptr) {
            victim = &match.begin_join("victim" + std::to_string(++victims));
            vandal.emplace(towards_server ? victim->to_server() : victim->to_client(), seed * 1000 + tick);
        }
        if (match.world().actors<Thing>().empty()) match.world().spawn<Machine>();
        if (victim->is_connected()) {
            for (Thing* thing : victim->world().actors<Thing>()) {
                const Ref<sheaf::Object> with(game.one_in(2) ? victim->world().actors().front() : thing);
                thing->call<&Thing::knock>(with, std::string(game.one_in(10) ? 3000 : 3, 'k'));
            }
        }
        game.play(match.game());
        match.step();
        tally.damaged += vandal->pass_on(towards_server ? victim->is_connected() : true);
    }
    victim->leave();
    vandal->pass_on(false);
    REQUIRE(match.step_until([&] { return match.game().connections().size() == 1; }, 1000));
    match.settle();
    REQUIRE(bystander.is_connected());
    CHECK(bystander.differences() == Lines{});
    CHECK(bystander.engine().subsystem<promises::Witness>()->violations == Lines{});
}

std::uint64_t setting(const char* variable, std::uint64_t otherwise) {
    const char* text = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): there is one thread
    return text != nullptr ? std::stoull(text) : otherwise;
}

TEST_CASE("Damaged packets cost at most their own connection") {
    const std::uint64_t first = setting("SHEAF_FIRST_SEED", 1);
    for (const bool towards_server : {false, true}) {
        Tally tally;
        for (std::uint64_t seed = first; seed < first + setting("SHEAF_SEED_COUNT", 1); ++seed) {
            INFO("SHEAF_FIRST_SEED=" << seed << (towards_server ? ", to the server" : ", to the client"));
            play_damaged_match(seed, towards_server, tally);
        }
        CHECK(tally.left > 0);
        CHECK(tally.damaged > tally.left);
    }
}

class Nest : public sheaf::Object {
    SHEAF_CLASS(Nest, sheaf::Object);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated().default_subobject<&Self::egg_>("Egg"); }
    Ref<Tag> egg_;
};

SHEAF_MODULE(nests, module) {
    module.add<Nest>();
}

/// Sends `ada` bunches that are well formed, but that no server would write. Each opens a Thing of its own making.
struct Forger : Stage {
    Forger() : Stage({.modules = {game_module(), nests_module(), promises::promises_module()}}) {
        // So that the client knows these classes' GUIDs.
        thing.add_component<Referee>();
        thing.add_component<promises::Gearbox>();
        thing.create_subobject<Nest>();
        thing.create_subobject<Tag>();
        calm();
        sheaf::detail::BitWriter unsent;
        for (int ahead = 0; ahead < 100; ++ahead) {
            stream.begin_packet(unsent, {});
            stream.end_packet(1, false);
        }
    }

    Block block(const char* class_name, std::uint64_t index, std::uint64_t outer_index = 0) const {
        return {{.kind = Kind::create,
                 .guid = NetGuid::make(index, false),
                 .number = index,
                 .class_guid = match.engine().find_class(class_name)->net_guid(),
                 .outer = NetGuid::make(outer_index, false)}};
    }

    /// The bunch that opens the forged Thing.
    sheaf::detail::BitWriter open(std::vector<Block> subobjects, std::vector<sheaf::detail::Field> fields = {},
                                  std::uint64_t actor_index = 500) const {
        using namespace sheaf::detail;
        const ClassLayout layout(thing.type());
        Content content{.spawn = Spawn{SpawnKind::spawned, thing.type().default_object()->net_guid(),
                                       match.world().level().net_guid()},
                        .blocks = std::move(subobjects),
                        .fields = std::move(fields)};
        content.blocks.insert(content.blocks.begin(),
                              Block{{.guid = NetGuid::make(actor_index, false)}, &layout, 0, content.fields.size()});
        BitWriter out;
        write_bunch_header(out, {.open = true});
        out.write_bool(false);
        support::write_content(out, content);
        return out;
    }

    void send(std::vector<Block> subobjects, std::vector<sheaf::detail::Field> fields = {}) {
        send_packet(ada, 50, sheaf::detail::BunchForm::general, open(std::move(subobjects), std::move(fields)));
    }

    /// Sends the open of a Thing that is numbered after its channel, as one fragment with that tag.
    void send_part(const MatchClient& victim, sheaf::detail::ChannelId channel, sheaf::detail::JointTag tag) {
        sheaf::detail::BitWriter out;
        write_joint_tag(out, tag);
        write_fragment(out, {.message_id = ++fragments, .count = 1, .bits = open({}, {}, 500 + channel).view()});
        send_packet(victim, channel, sheaf::detail::BunchForm::fragment, out);
    }

    void send_packet(const MatchClient& victim, sheaf::detail::ChannelId channel, sheaf::detail::BunchForm form,
                     const sheaf::detail::BitWriter& bunch) {
        using namespace sheaf::detail;
        BitWriter out;
        stream.begin_packet(out, {});
        out.write_bool(true);
        write_packet_prefix(out, {});
        ChannelSequence slots;
        slots.write(out, channel);
        write_bunch_form(out, form);
        out.append(bunch.view());
        slots.write_end(out);
        stream.end_packet(out.bytes().size(), false);

        // The server would refuse the acks of packets that it never sent.
        victim.to_server().hold();
        victim.to_client().hold();
        thing.x += 1;
        match.step_server();
        victim.to_client().replace(0, {out.bytes().begin(), out.bytes().end()});
        victim.to_client().deliver(0);
    }

    /// Why the client leaves once it reads what was sent.
    std::string fault() {
        ada.step();
        return ada.reason();
    }

    sheaf::detail::PacketStream stream{1};
    std::uint64_t fragments = 0;
};

TEST_CASE_METHOD(Forger, "A subobject cannot outlast its outer, and so become that one's outer") {
    send({block("Tag", 501), block("Tag", 502, 501)});
    const Block inner{{.number = 502}};
    send({inner});
    send({inner, block("Tag", 501, 502)});
    CHECK(count_lines({fault()}, {"without its outer"}) == 1);
}

TEST_CASE_METHOD(Forger, "Two blocks for one subobject in one bunch are a named fault") {
    send({block("Tag", 501)});
    const Block again = GENERATE(false, true) ? block("Tag", 501) : Block{{.number = 501}};
    send({again, again});
    CHECK(count_lines({fault()}, {"twice in one bunch"}) == 1);
}

TEST_CASE_METHOD(Forger, "A subsystem outside a Manager of its family is a named fault") {
    SECTION("in no Manager") {
        send({block("Score", 501)});
    }
    SECTION("in another family's") {
        send({block("Gearbox", 501), block("Score", 502, 501)});
    }
    CHECK(count_lines({fault()}, {"cannot be applied", "Score"}) == 1);
}

TEST_CASE_METHOD(Forger, "Subobjects that are nested too deeply are a named fault") {
    std::vector<Block> chain{block("Nest", 501)};
    for (std::uint64_t index = 502; index < 540; ++index) chain.push_back(block("Nest", index, index - 1));
    send(chain);
    CHECK(count_lines({fault()}, {"cannot be applied", "outers deep"}) == 1);
}

TEST_CASE_METHOD(Forger, "Elements that share an order or change their keys do not pile up") {
    using namespace sheaf::detail;
    const auto field = [&](std::string_view name, std::vector<ElementUpdate> set) {
        const std::vector<Property>& properties = thing.type().info().properties;
        const auto index = std::ranges::find(properties, name, &Property::name) - properties.begin();
        return Field{.index = static_cast<std::size_t>(index), .edit = {.set = std::move(set)}};
    };
    for (int round = 0; round < 20; ++round) {
        BitWriter bits;
        bits.write_string(std::to_string(round));
        const Blob item{BitString(bits.view())};
        bits.write_signed(round, 4);
        const Blob entry{BitString(bits.view())};
        send({}, {field("items", {{{1, 7}, item}, {{2, 7}, item}}), field("table", {{{1}, entry}})});
    }
    ada.step();
    const Thing& forged = *ada.world().actors<Thing>().back();
    CHECK(forged.items.get() == std::vector<std::string>{"19", "19"});
    CHECK(forged.table.get() == std::map<std::string, int>{{"19", 19}});
}

TEST_CASE_METHOD(Forger, "A channel's part of a joint that never completes is replaced by its next") {
    for (std::uint64_t id = 1; id <= 20; ++id) send_part(ada, 50, {id, 2});
    send_part(ada, 51, {19, 2});
    ada.step();
    CHECK(ada.world().actors<Thing>().size() == 1);
    send_part(ada, 52, {20, 2});
    CHECK(fault().empty());
    CHECK(ada.world().actors<Thing>().size() == 3);
}

TEST_CASE_METHOD(Forger, "A joint without an id or with an impossible count of parts is a named fault") {
    using sheaf::detail::JointTag;
    send_part(ada, 50, GENERATE(JointTag{0, 2}, JointTag{1, 0}, JointTag{1, sheaf::limits::channels + 1}));
    CHECK(count_lines({fault()}, {"malformed packet"}) == 1);
}

TEST_CASE_METHOD(Forger, "The waiting parts of joints count towards a client's limit of objects") {
    MatchClient& bob = match.join("bob", {.configure_client = [](auto& options) { options.max_objects = 40; }});
    calm();
    for (sheaf::detail::ChannelId channel = 50; channel < 100 && bob.is_connected(); ++channel) {
        send_part(bob, channel, {1, sheaf::limits::channels});
        bob.step();
    }
    CHECK(count_lines({bob.reason()}, {"max_objects"}) == 1);
}

}  // namespace malformed_packets
