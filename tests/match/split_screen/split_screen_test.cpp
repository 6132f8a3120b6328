#include <sheaf/net/join_token.hpp>
#include <sheaf/testing.hpp>

#include <catch.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace split_screen_test {

using sheaf::Connection;
using sheaf::LocalLogin;
using sheaf::LocalPlayer;
using sheaf::Relevance;
using sheaf::Vec3;
using sheaf::testing::Match;
using sheaf::testing::MatchClient;
using sheaf::testing::MatchOptions;
using Lines = std::vector<std::string>;

constexpr sheaf::LinkSpec lossy_link{.loss = 0.25, .duplicate = 0.05, .delay = 40ms, .jitter = 80ms};

/// What one side's game has heard.
class Diary : public sheaf::GameInstanceSubsystem {
    SHEAF_CLASS(Diary, sheaf::GameInstanceSubsystem);

    void on_init() override {
        sheaf::GameInstance& game = *game_instance();
        const auto note = [this](const char* what) {
            return [this, what](const auto& player) { lines.push_back(what + player.player_name()); };
        };
        game.logged_in.subscribe(*this, note("in "));
        game.logging_out.subscribe(*this, note("out "));
        game.entered_world.subscribe(*this, note("entered "));
        game.away_changed.subscribe(*this, note("presence "));
        game.local_player_joined.subscribe(*this, note("joined "));
        game.local_player_dropped.subscribe(*this, [this](const LocalPlayer& player, const std::string& reason) {
            lines.push_back(player.player_name() + " " + reason);
        });
    }

public:
    Lines lines;
};

void note(const sheaf::Object& object, const std::string& line) {
    object.find_subsystem<Diary>()->lines.push_back(line);
}

/// Those that start with `prefix`. All lines are forgotten.
Lines take(const sheaf::GameInstance& game, std::string_view prefix = "") {
    Lines lines = std::exchange(game.subsystem<Diary>()->lines, {});
    std::erase_if(lines, [&](const std::string& each) { return !each.starts_with(prefix); });
    return lines;
}

class Cone : public sheaf::Actor {
    SHEAF_CLASS(Cone, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().relevance(Relevance::within(10));
        type.property<&Self::hits>("hits");
        type.property<&Self::plan>("plan").group_only();
        type.multicast_rpc<&Self::wobble>("wobble").reliable();
        type.server_rpc<&Self::hit>("hit").reliable().open_to_all();
    }
    bool is_relevant_to(const Connection& player) const override { return player.player_name() == "bob"; }
    void on_end_play(sheaf::EndPlayReason reason) override {
        if (reason == sheaf::EndPlayReason::destroyed) note(*this, "cone ended with " + std::to_string(hits.get()));
    }

public:
    sheaf::Replicated<int> hits = 0;
    sheaf::Replicated<int> plan = 0;

    void wobble() {
        if (!has_authority()) note(*this, "wobble");
    }
    void hit() { note(*this, "hit by " + caller()->player_name()); }
};

class Car : public sheaf::Pawn {
    SHEAF_CLASS(Car, sheaf::Pawn);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.saved_with_player().relevance(Relevance::within(10));
        type.property<&Self::fuel>("fuel").owner_only().on_rep<&Self::show_fuel>().saved();
        type.property<&Self::distance>("distance").predicted();
        type.server_rpc<&Self::honk>("honk").reliable();
        type.server_request<&Self::ask_driver>("ask_driver");
        type.input<&Self::drive>("drive");
    }
    void show_fuel() { note(*this, "fuel " + std::to_string(fuel.get())); }

public:
    sheaf::Replicated<int> fuel = 0;
    sheaf::Replicated<int> distance = 0;

    void honk() { note(*this, "honk by " + caller()->player_name()); }
    sheaf::Result<std::string> ask_driver() { return caller()->player_name(); }
    void drive(const int& speed, const sheaf::Step& /*step*/) { distance += speed; }
};

class Pad : public sheaf::PlayerController {
    SHEAF_CLASS(Pad, sheaf::PlayerController);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.client_rpc<&Self::tell>("tell").reliable(); }

    void on_player_received() override {
        REQUIRE((has_authority() || local_player() != nullptr));
        if (local_player() != nullptr) note(*this, "pad of " + local_player()->player_name());
    }
    void on_player_tick(sheaf::Seconds /*delta*/) override { REQUIRE(local_player() != nullptr); }
    void on_end_play(sheaf::EndPlayReason reason) override {
        if (is_locally_owned() && reason == sheaf::EndPlayReason::destroyed) note(*this, "pad destroyed");
    }

public:
    void tell(const std::string& text) { note(*this, "told " + text); }
};

/// Each car starts 100 further along than the one before.
class Race : public sheaf::GameMode {
    SHEAF_CLASS(Race, sheaf::GameMode);

    void on_login_request(sheaf::LoginRequest& request) override {
        if (request.options.contains("banned")) request.refusal = "banned for " + request.options.at("banned");
    }
    void prepare_pawn(sheaf::Pawn& pawn, sheaf::PlayerController& controller) override {
        pawn.location = Vec3(100.0F * static_cast<float>(controller.player_state()->player_id), 0, 0);
    }
    void on_logout(sheaf::PlayerController& controller) override {
        static_cast<Pad&>(controller).call<&Pad::tell>("farewell");
    }

public:
    Race() {
        controller_class.set<Pad>();
        pawn_class.set<Car>();
    }
};

SHEAF_MODULE(racing, module) {
    module.add<Diary, Cone, Car, Pad, Race>();
}

sheaf::LevelDescription track(const std::string& name) {
    return {.name = name, .actors = {{"rules", "Race"}}};
}

MatchOptions on_track() {
    return {.modules = {racing_module()}, .levels = {track("oval"), track("hills"), {.name = "pit"}}};
}

MatchOptions on_any_link() {
    MatchOptions options = on_track();
    options.seed = GENERATE(0, 1, 2, 3);
    if (options.seed != 0) options.link = lossy_link;
    return options;
}

Pad& pad_of(const Connection& player) {
    return *sheaf::cast<Pad>(player.game_instance()->current_world()->find_actor<Race>()->controller_of(player));
}

Car& car_of(const Connection& player) {
    return *pad_of(player).pawn<Car>();
}

Cone& cone_at(sheaf::Level& level, float x, Relevance rule = Relevance::within(10)) {
    return level.spawn<Cone>([&](Cone& cone) {
        cone.location = Vec3(x, 0, 0);
        cone.set_relevance(rule);
    });
}

/// One client with ada, whose car is at 100, and bob, whose car is at 200.
struct Couch {
    explicit Couch(MatchOptions options = on_track()) : match(std::move(options)) { converge(); }

    void converge() {
        match.step(2);
        match.settle_paused();
        CHECK(match.differences().empty());
    }
    bool sees(const sheaf::Actor& actor) {
        converge();
        return client.find(actor) != nullptr;
    }
    Cone& cone(float x, Relevance rule = Relevance::within(10)) const {
        return cone_at(match.world().level(), x, rule);
    }
    [[nodiscard]] Connection& ada() const { return client.connection(); }
    [[nodiscard]] Connection& bob() const { return client.connection("bob"); }
    /// What the client's game hears of this login.
    Lines log_in(const LocalLogin& login) {
        take(client.game());
        client.game().log_in_local_player(login);
        converge();
        Lines lines = take(client.game());
        std::erase(lines, "pad of " + login.player_name);
        return lines;
    }
    void remove(std::string_view name) const { client.game().remove_local_player(client.local_player(name)); }

    Match match;
    MatchClient& client = match.join("ada", {.secondary_players = {{.player_name = "bob", .login = {{"car", "red"}}}}});
};

// View targets

TEST_CASE("a player lists the view target that was set, and then those that were added") {
    const Couch couch;
    Connection& ada = couch.ada();
    Car& car = car_of(ada);
    Cone& first = couch.cone(0);
    Cone& second = couch.cone(0);
    using Actors = std::vector<sheaf::Actor*>;
    for (sheaf::Actor* each : Actors{&first, &car, &second, &first}) ada.add_view_target(*each);
    CHECK(ada.view_targets() == Actors{&car, &first, &second});
    ada.set_view_target(&second);
    CHECK(ada.view_targets() == Actors{&second, &first, &car});
    ada.remove_view_target(second);
    CHECK(ada.view_target() == nullptr);
    CHECK(ada.view_targets() == Actors{&first, &car});
}

TEST_CASE("an actor is relevant while any view target is near") {
    Couch couch(on_any_link());
    const bool is_polled = GENERATE(false, true);
    const Relevance rule =
        is_polled ? Relevance::within(10) | (Relevance::within(50) & Relevance::group()) : Relevance::within(10);
    Connection& player = GENERATE(false, true) ? couch.bob() : couch.ada();
    auto& camera = couch.match.world().spawn<sheaf::Actor>();
    Cone& far = couch.cone(5, rule);
    const Cone& near = couch.cone(car_of(player).location->x, rule);
    CHECK(!couch.sees(far));

    // A call sees the new target before the commit does.
    player.add_view_target(camera);
    take(couch.client.game());
    far.call<&Cone::wobble>();
    CHECK(couch.sees(far));
    CHECK(take(couch.client.game()) == Lines{"wobble"});

    far.location = Vec3(10.5F, 0, 0);
    CHECK(couch.sees(far));
    camera.location = Vec3(-5, 0, 0);
    CHECK(!couch.sees(far));
    far.location = Vec3(0);
    CHECK(couch.sees(far));

    SECTION("until the target is removed") {
        player.remove_view_target(camera);
        CHECK(!couch.sees(far));
    }
    SECTION("until the target is destroyed") {
        camera.destroy();
        CHECK(!couch.sees(far));
    }
    SECTION("and it brings its last values") {
        far.hits = 7;
        far.destroy();
        couch.converge();
        CHECK(take(couch.client.game()) == Lines{"cone ended with 7"});
    }
    CHECK(couch.sees(near));
}

TEST_CASE("an actor that passes from one view target to another stays the same object") {
    Couch couch;
    Cone& cone = couch.cone(100);
    REQUIRE(couch.sees(cone));
    const sheaf::Ref<Cone> copy = couch.client.find(cone);
    cone.location = Vec3(200, 0, 0);
    couch.converge();
    car_of(couch.ada()).location = Vec3(200, 0, 0);
    car_of(couch.bob()).location = Vec3(100, 0, 0);
    couch.converge();
    CHECK(copy.get() != nullptr);
}

TEST_CASE("with targets and players coming and going, each client sees exactly what is near") {
    MatchOptions options = on_track();
    options.trace = false;
    Couch couch(options);
    const MatchClient& cy = couch.match.join("cy");
    std::uint32_t dice = GENERATE(1U, 2U, 3U);
    const auto below = [&](std::uint32_t bound) { return ((dice = dice * 1'664'525 + 1'013'904'223) >> 8U) % bound; };
    // No two of these places are within the margin of each other.
    const auto any_place = [&] { return Vec3(7 * below(12), 0, 0); };
    std::vector<Cone*> cones(20);
    for (Cone*& each : cones) each = &couch.cone(any_place().x);

    for (int round = 0; round < 60; ++round) {
        const std::vector<Connection*> players = couch.match.game().connections();
        for (Connection* player : players) {
            Cone& cone = *cones[below(20)];
            const std::vector<sheaf::Actor*> targets = player->view_targets();
            if (targets.size() > below(4)) player->remove_view_target(*targets[below(8) % targets.size()]);
            if (below(2) == 0) below(3) == 0 ? player->set_view_target(&cone) : player->add_view_target(cone);
            cone.location = any_place();
        }
        if (round % 10 == 4) couch.remove("bob");
        if (round % 10 == 7) couch.client.game().log_in_local_player({.player_name = "bob"});
        couch.match.step(4);
        for (const MatchClient* client : {&std::as_const(couch.client), &cy}) {
            std::vector<sheaf::Actor*> targets = client->connection().view_targets();
            for (const Connection* each : client->connection().secondaries())
                std::ranges::copy(each->view_targets(), std::back_inserter(targets));
            for (const Cone* cone : cones) {
                const auto is_near = [&](auto* each) { return std::abs(each->location->x - cone->location->x) < 10; };
                REQUIRE((client->find(*cone) != nullptr) == std::ranges::any_of(targets, is_near));
            }
        }
    }
}

// Secondary players of a client

TEST_CASE("players who join together each get a login, a controller and a view") {
    Couch couch(on_any_link());
    CHECK(take(couch.match.game()) == Lines{"in ada", "entered ada", "in bob", "entered bob"});
    CHECK(&couch.bob().primary() == &couch.ada());
    CHECK(&couch.ada().primary() == &couch.ada());
    CHECK(couch.ada().secondaries() == std::vector{&couch.bob()});
    CHECK(couch.bob().login_options().at("car") == "red");
    CHECK(couch.bob().stats().sent_bytes == couch.ada().stats().sent_bytes);
    CHECK(couch.match.server().stats().sent_bytes == couch.ada().stats().sent_bytes);
    CHECK(couch.match.server().stats().secondary_players == 1);
    CHECK_THAT(couch.match.server().execute("status").text, ContainsSubstring("2 bob: beside ada"));

    Lines heard = take(couch.client.game());
    std::ranges::sort(heard);
    CHECK(heard == Lines{"joined ada", "joined bob", "pad of ada", "pad of bob"});
    for (const Connection* player : couch.match.game().connections()) {
        const LocalPlayer& local = couch.client.local_player(player->player_name());
        CHECK(local.player_id() == player->id());
        REQUIRE(local.controller<Pad>() == couch.client.find(pad_of(*player)));
        CHECK(local.controller()->local_player() == &local);
        CHECK(local.controller()->pawn()->is_locally_owned());
        CHECK(pad_of(*player).local_player() == nullptr);
    }
    CHECK(couch.sees(couch.cone(205)));
    CHECK(!couch.sees(couch.cone(150)));
}

TEST_CASE("the first view holds what the players of the join see") {
    Match match(on_any_link());
    const Cone& cone = cone_at(match.world().level(), 200);
    const MatchClient& client = match.join("ada", {.secondary_players = {{.player_name = "bob"}}});
    REQUIRE(match.step_until([&] { return client.game().has_first_view(); }));
    CHECK(client.find(cone) != nullptr);
}

TEST_CASE("a local player without a login stays unknown to the server") {
    Couch couch;
    const LocalPlayer& spectator = couch.client.game().add_local_player("cy");
    couch.converge();
    CHECK(!spectator.is_logged_in());
    CHECK(spectator.controller() == nullptr);
    CHECK(couch.match.game().connections().size() == 2);
    CHECK_THROWS_AS(couch.match.game().log_in_local_player({.player_name = "cy"}), std::logic_error);
}

TEST_CASE("a call runs once on the client, and comes from the player who owns its target") {
    Couch couch(on_any_link());
    const MatchClient& cy = couch.match.join("cy");
    Cone& cone = couch.cone(0, Relevance::always());
    couch.converge();
    take(couch.match.game());
    take(couch.client.game());

    car_of(couch.bob()).fuel = 5;
    pad_of(couch.bob()).call<&Pad::tell>("go");
    cone.call<&Cone::wobble>();
    couch.client.find(car_of(couch.bob()))->call<&Car::honk>();
    couch.client.find(car_of(couch.ada()))->call<&Car::honk>();
    couch.client.find(cone)->call<&Cone::hit>();
    couch.client.find(car_of(couch.bob()))
        ->request<&Car::ask_driver>()
        .then(couch.client.game(), [&](const sheaf::Result<std::string>& name) { note(couch.client.game(), *name); });
    couch.converge();
    CHECK(take(couch.match.game()) == Lines{"honk by bob", "honk by ada", "hit by ada"});
    Lines heard = take(couch.client.game());
    std::ranges::sort(heard);
    CHECK(heard == Lines{"bob", "fuel 5", "told go", "wobble"});

    // Another client's actor makes nobody the caller but the primary player.
    cone.set_owning_connection(&cy.connection());
    couch.client.find(cone)->call<&Cone::hit>();
    couch.converge();
    CHECK(take(couch.match.game()) == Lines{"hit by ada"});
}

TEST_CASE("each player's input drives their own pawn") {
    Couch couch(on_any_link());
    couch.client.local_player("ada").controller()->pawn<Car>()->set_input(1);
    couch.client.local_player("bob").controller()->pawn<Car>()->set_input(-1);
    couch.match.step(60);
    CHECK(car_of(couch.ada()).distance > 30);
    CHECK(car_of(couch.bob()).distance < -30);
}

TEST_CASE("a client sees what any one of its players may, and loses it with that player") {
    Couch couch(on_any_link());
    couch.bob().join_group("red");
    Cone& banner = couch.cone(0, Relevance::always());
    Cone& flag = couch.cone(0, Relevance::group());
    const Relevance near_team = Relevance::within(10) & Relevance::group();
    Cone& by_bob = couch.cone(200, near_team);
    Cone& by_ada = couch.cone(100, near_team);
    for (Cone* each : {&banner, &flag, &by_bob, &by_ada}) each->set_group("red");
    banner.plan = 3;
    Cone& trophy = couch.cone(0, Relevance::owner_only());
    trophy.set_owning_connection(&couch.bob());
    sheaf::Level& pit = couch.match.world().add_level("pit", {.group = "red"});
    const std::vector<const Cone*> shown{&flag, &by_bob, &trophy, &couch.cone(0, Relevance::custom()),
                                         &cone_at(pit, 200)};

    for (const Cone* each : shown) CHECK(couch.sees(*each));
    CHECK(couch.client.find(banner)->plan == 3);
    // Only ada is near these, and only bob is in the group.
    CHECK(!couch.sees(by_ada));
    CHECK(!couch.sees(cone_at(pit, 100)));

    couch.remove("bob");
    for (const Cone* each : shown) CHECK(!couch.sees(*each));
    CHECK(couch.client.find(banner)->plan == 0);
    CHECK(couch.client.world().levels().size() == 1);
}

TEST_CASE("a follower in an added level shows once the player who is admitted sees its leader") {
    Couch couch;
    couch.bob().join_group("red");
    Cone& follower = cone_at(couch.match.world().add_level("pit", {.group = "red"}), 0);
    follower.tie_relevance_to(couch.cone(100));
    CHECK(!couch.sees(follower));
    car_of(couch.bob()).location = Vec3(100, 0, 0);
    CHECK(couch.sees(follower));
    car_of(couch.bob()).location = Vec3(200, 0, 0);
    CHECK(!couch.sees(follower));
}

TEST_CASE("a secondary player leaves alone, after their calls, and can come back") {
    Couch couch(on_any_link());
    take(couch.match.game());
    take(couch.client.game());
    couch.client.to_server().drop_next(3);
    couch.client.find(car_of(couch.bob()))->call<&Car::honk>();
    couch.remove("bob");

    SECTION("later") {
        couch.converge();
        CHECK(take(couch.match.game()) == Lines{"honk by bob", "out bob"});
        CHECK(take(couch.client.game()) == Lines{"told farewell", "pad destroyed"});
        CHECK(couch.client.world().actors<Car>().size() == 1);
        CHECK(couch.log_in({.player_name = "bob"}) == Lines{"joined bob"});
    }
    SECTION("in the same tick") {
        couch.client.game().log_in_local_player({.player_name = "bob"});
        couch.converge();
        CHECK(take(couch.match.game()) == Lines{"honk by bob", "out bob", "in bob", "entered bob"});
    }
    CHECK(couch.bob().id() == 3);
    CHECK(couch.client.local_player("bob").controller() == couch.client.find(pad_of(couch.bob())));
}

TEST_CASE("a player who is removed before the answer is logged out again") {
    Couch couch(on_any_link());
    couch.remove("bob");
    couch.converge();
    couch.client.game().log_in_local_player({.player_name = "cy"});
    couch.client.step(GENERATE(0, 1));
    couch.remove("cy");
    couch.converge();
    CHECK(couch.match.game().connections().size() == 1);
    CHECK(couch.client.is_connected());
}

TEST_CASE("what the game tells a group at a secondary player's logout does not reach their link") {
    Couch couch(on_any_link());
    auto& cone = couch.match.world().spawn<Cone>();
    cone.set_group("red");
    cone.set_relevance(Relevance::group());
    couch.bob().join_group("red");
    couch.converge();
    REQUIRE(couch.client.find(cone) != nullptr);
    const auto handler = couch.match.game().logging_out.subscribe([&](Connection& player) {
        CHECK(player.is_in_group("red"));
        cone.call<&Cone::wobble>();
    });
    couch.bob().kick("spying");
    couch.converge();
    CHECK(take(couch.client.game(), "wobble").empty());
    CHECK(couch.client.find(cone) == nullptr);
}

TEST_CASE("a kick takes a secondary player alone, and a primary one with the others") {
    Couch couch(on_any_link());
    take(couch.match.game());
    take(couch.client.game());
    SECTION("the secondary") {
        couch.client.find(car_of(couch.bob()))->call<&Car::honk>();
        couch.client.step();
        couch.bob().kick("too slow");
        couch.converge();
        CHECK(take(couch.match.game()) == Lines{"out bob"});
        CHECK(take(couch.client.game(), "bob") == Lines{"bob kicked: too slow"});
        CHECK(couch.client.game().local_players().size() == 1);
        CHECK(couch.client.is_connected());
    }
    SECTION("the primary") {
        couch.ada().kick("too fast");
        couch.converge();
        CHECK(take(couch.match.game(), "out") == Lines{"out bob", "out ada"});
        CHECK(couch.client.reason() == "kicked: too fast");
        couch.client.game().log_in_local_player({.player_name = "cy"});
        couch.match.step();
        CHECK(take(couch.client.game(), "cy") == Lines{"cy refused: the connection has ended: kicked: too fast"});
    }
}

TEST_CASE("a refused player hears why, and the others play on") {
    MatchOptions options = on_track();
    options.max_players_per_client = 3;
    options.configure_server = [](sheaf::ServerOptions& server) { server.max_clients = 4; };
    Couch couch(options);
    CHECK(couch.log_in({.player_name = "cy", .login = {{"banned", "ramming"}}}) ==
          Lines{"cy refused: banned for ramming"});
    CHECK(couch.log_in({.player_name = "ada"}) == Lines{"ada refused: the name ada is taken"});
    CHECK(couch.log_in({}) == Lines{" refused: a player's name must have 1 to 64 bytes"});
    CHECK(couch.match.join("bob").reason() == "refused: the name bob is taken");
    CHECK(couch.log_in({.player_name = "cy"}) == Lines{"joined cy"});
    CHECK(couch.log_in({.player_name = "di"}) ==
          Lines{"di refused: the server takes at most 3 players from one client"});
    CHECK(couch.client.game().local_players().size() == 3);

    const MatchClient& last = couch.match.join("di", {.secondary_players = {{.player_name = "ed"}}});
    couch.converge();
    CHECK(take(last.game(), "ed") == Lines{"ed refused: the server is full"});
    CHECK(couch.match.join("ed").reason() == "refused: the server is full");
}

TEST_CASE("secondary players count towards the start, since they take slots") {
    MatchOptions options = on_track();
    options.configure_server = [](sheaf::ServerOptions& server) { server.max_clients = server.wait_clients = 2; };
    CHECK(Couch(options).match.server().state() == sheaf::ServerState::running);
}

TEST_CASE("options that no server would take are refused at the start") {
    MatchOptions options = on_track();
    CHECK_THROWS_AS(Match(options).join("ada", {.secondary_players = {{.player_name = " bob"}}}),
                    std::invalid_argument);
    options.secondary_players = {{.player_name = "bob"}};
    CHECK_THROWS_WITH(Match(options), ContainsSubstring("dedicated server has no players"));
    options.net_mode = sheaf::NetMode::standalone;
    options.max_players_per_client = GENERATE(0, 1, 17);
    CHECK_THROWS_WITH(Match(options), ContainsSubstring("most players for each client"));
}

TEST_CASE("a client's players are away and back together") {
    Couch couch;
    take(couch.match.game());
    couch.client.cut();
    REQUIRE(couch.match.step_until([&] { return couch.bob().is_away() && couch.client.game().is_reconnecting(); }));
    CHECK(take(couch.match.game()) == Lines{"presence ada", "presence bob"});
    CHECK_THAT(couch.match.join("bob").reason(), ContainsSubstring("taken by a player who is away"));

    SECTION("and a change of players waits for the link") {
        couch.remove("bob");
        couch.client.game().log_in_local_player({.player_name = "cy"});
        couch.match.step(5);
        couch.client.restore();
        couch.converge();
        CHECK(take(couch.match.game()) == Lines{"presence ada", "presence bob", "out bob", "in cy", "entered cy"});
        CHECK(!couch.client.connection("cy").is_away());
    }
    SECTION("or are logged out together") {
        REQUIRE(couch.match.step_until([&] { return couch.match.game().connections().empty(); }));
        CHECK(take(couch.match.game(), "out") == Lines{"out bob", "out ada"});
    }
}

TEST_CASE("secondary players travel with their client, also one who logs in on the way") {
    MatchOptions options = on_any_link();
    options.max_players_per_client = 3;
    Couch couch(options);
    take(couch.match.game());
    couch.client.game().log_in_local_player({.player_name = "cy"});
    couch.match.game().travel(track("hills"));
    couch.match.step();
    CHECK(!couch.bob().is_in_world());
    CHECK(couch.sees(couch.cone(300)));
    CHECK(take(couch.match.game(), "entered") == Lines{"entered ada", "entered bob", "entered cy"});
    for (const Connection* player : couch.match.game().connections()) {
        CHECK(player->is_in_world());
        CHECK(couch.client.local_player(player->player_name()).controller() == couch.client.find(pad_of(*player)));
    }
}

TEST_CASE("a reload keeps secondary players and added view targets") {
    Couch couch(on_any_link());
    couch.bob().add_view_target(couch.cone(500));
    couch.converge();
    REQUIRE(couch.match.reload(racing_module()));
    const Cone& cone = *couch.match.world().find_actor<Cone>();
    CHECK(couch.bob().view_targets().size() == 2);
    CHECK(couch.sees(cone));
    Pad* pad = couch.client.local_player("bob").controller<Pad>();
    REQUIRE(pad == couch.client.find(pad_of(couch.bob())));
    pad->pawn<Car>()->call<&Car::honk>();
    couch.converge();
    CHECK(take(couch.match.game(), "honk") == Lines{"honk by bob"});
}

TEST_CASE("a secondary player has saved state of their own, on whichever link they return") {
    MatchOptions options = on_track();
    options.save_store = sheaf::make_memory_save_store();
    {
        Couch couch(options);
        car_of(couch.ada()).fuel = 1;
        car_of(couch.bob()).fuel = 2;
        couch.remove("bob");
        couch.converge();
        REQUIRE(couch.log_in({.player_name = "bob"}).size() == 2);
        CHECK(car_of(couch.bob()).fuel++ == 2);
    }
    Match match(options);
    const MatchClient& bob = match.join("bob", {.secondary_players = {{.player_name = "ada"}}});
    CHECK(car_of(bob.connection()).fuel == 3);
    CHECK(car_of(bob.connection("ada")).fuel == 1);
}

TEST_CASE("where tokens are asked for, each player needs their own") {
    const auto issuer = sheaf::SecretKey::generate();
    const auto key = sheaf::SecretKey::generate();
    MatchOptions options = on_track();
    options.save_store = sheaf::make_memory_save_store();
    options.configure_server = [&](sheaf::ServerOptions& server) {
        server.key = key;
        server.token_issuers = {issuer.public_key()};
    };
    Match match(options);
    const auto token_for = [&](const std::string& identity) {
        return make_join_token(issuer, {.identity = identity, .server_key = key.public_key()});
    };
    const auto join = [&](const std::string& name, const std::string& token) -> MatchClient& {
        return match.join(name, {.configure_client = [&](sheaf::ClientOptions& own) { own.join_token = token; }});
    };
    const std::string adas_token = token_for("account-1");
    MatchClient& ada = join("ada", adas_token);
    const auto refusal_of = [&](const std::string& token) {
        ada.game().log_in_local_player({.player_name = "bob", .join_token = token});
        match.settle_paused();
        const Lines lines = take(ada.game(), "bob");
        return lines.empty() ? "" : lines.front();
    };

    CHECK_THAT(refusal_of(""), ContainsSubstring("requires a join token"));
    CHECK_THAT(refusal_of("nonsense"), ContainsSubstring("cannot be read"));
    CHECK_THAT(refusal_of(adas_token), ContainsSubstring("has been used"));
    CHECK_THAT(refusal_of(token_for("account-1")), ContainsSubstring("same identity is in the match"));
    CHECK_THAT(refusal_of(make_join_token(key, {.identity = "account-2", .server_key = key.public_key()})),
               ContainsSubstring("not signed by an issuer"));
    CHECK_THAT(refusal_of(make_join_token(issuer, {.identity = "account-2", .server_key = issuer.public_key()})),
               ContainsSubstring("whose key this client has pinned"));
    CHECK(refusal_of(token_for("account-2")).empty());
    CHECK(ada.connection("bob").identity() == "account-2");

    // Bob goes on at another machine while the shared one is away.
    car_of(ada.connection("bob")).fuel = 9;
    ada.cut();
    REQUIRE(match.step_until([&] { return ada.connection().is_away(); }));
    CHECK(car_of(join("bob", token_for("account-2")).connection()).fuel == 9);
    ada.restore();
    match.settle_paused();
    CHECK(take(ada.game(), "bob") == Lines{"bob kicked: the same player has joined anew"});
    CHECK(match.differences().empty());
}

// Secondary players of the authority

TEST_CASE("the authority's own players each get a login and a controller") {
    MatchOptions options = on_track();
    options.net_mode = GENERATE(sheaf::NetMode::listen_server, sheaf::NetMode::standalone);
    options.secondary_players = {{.player_name = "bob", .is_bot = true}};
    Match match(options);
    sheaf::GameInstance& game = match.game();
    CHECK(take(game, "joined") == Lines{"joined host", "joined bob"});
    const Connection& bob = *game.find_connection("bob");
    LocalPlayer& local = *game.local_players().back();
    CHECK(bob.is_local());
    CHECK(bob.primary().player_name() == "host");
    CHECK(local.is_bot());
    CHECK(local.controller() == &pad_of(bob));
    CHECK(pad_of(bob).local_player() == &local);

    match.step();
    car_of(bob).call<&Car::honk>();
    cone_at(match.world().level(), 0).call<&Cone::hit>();
    pad_of(bob).call<&Pad::tell>("go");
    car_of(bob).fuel = 4;
    match.step();
    CHECK(take(game) == Lines{"honk by bob", "hit by host", "told go", "fuel 4"});

    game.travel(track("hills"));
    match.step();
    CHECK(take(game, "entered") == Lines{"entered host", "entered bob"});
    CHECK(local.controller() == &pad_of(bob));

    game.log_in_local_player({.player_name = "cy"});
    match.step();
    CHECK(take(game) == Lines{"cy refused: the server takes at most 2 players from one client"});
    game.remove_local_player(local);
    game.log_in_local_player({.player_name = "host"});
    game.log_in_local_player({.player_name = "cy", .login = {{"banned", "life"}}});
    game.log_in_local_player({.player_name = "di"});
    match.step();
    CHECK(take(game) == Lines{"out bob", "told farewell", "host refused: the name host is taken",
                              "cy refused: banned for life", "in di", "pad of di", "entered di", "joined di",
                              "pad destroyed"});
    CHECK(game.connections().size() == 2);
    CHECK(game.local_players().size() == 2);
}

}  // namespace split_screen_test
