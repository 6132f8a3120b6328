#include "session/scenes.hpp"

#include "game/content.hpp"
#include "session/recording.hpp"
#include "target.hpp"

namespace sheaf::fuzz {
namespace {

void play_values(Server& server, Recording& match) {
    Crate& door = crate_named(server.world(), "door");
    auto& crate = server.world().spawn<Crate>([&](Crate& fresh) {
        fresh.location = Vec3(1, 2, 3);
        fresh.rotation = Rotator{0, 90, 0};
        fresh.serial = 1ULL << 40U;
        fresh.target = Ref<Object>(door);
        fresh.labels.assign({{"a"}, {"b", 2}, {"c", 3, Vec2(1)}});
    });
    match.step();
    crate.location.edit().x += 0.5F;
    crate.count += 3;
    crate.open = true;
    crate.level = std::int8_t{7};
    door.heat = 36.6F;
    door.mass = 1e9;
    door.drift = Vec2(0.25F, -1);
    door.grade = Grade::fine;
    server.world().subsystem<Weather>()->wind = 4.5F;
    match.step_unheard(1);
    crate.parcel = full_parcel(crate_named(server.world(), "vault"));
    crate.labels.insert(1, {"between"});
    crate.labels.edit(0).rank = 9;
    crate.labels.erase(3);
    door.neighbours.edit(1) = crate;
    door.neighbours.edit(-7) = door;
    crate.call<&Crate::shout>("hey", Ref<Object>(door.gear));
    crate.call<&Crate::blink>(2);
    door.gear->call<&Gear::ring>(1);
    match.step();
    Connection& ada = *server.game().connections().front();
    crate.secret = std::string("mine");
    crate.plan = std::string("ours");
    crate.set_owner(&crate_named(server.world(), "ada"));
    door.set_group("red");
    ada.join_group("red");
    crate.call<&Crate::deliver>(full_parcel(crate));
    match.step();
    crate.set_owner(nullptr);
    crate.labels.clear();
    door.neighbours.erase(-7);
    crate_named(server.world(), "vault").set_relevance(Relevance::always());
    match.step();
    crate.call<&Crate::shout>("last words", Ref<Object>(crate));
    crate.destroy();
}

void play_objects(Server& server, Recording& match) {
    Crate& door = crate_named(server.world(), "door");
    auto& crate = server.world().spawn<Crate>();
    auto& referee = crate.add_component<Referee>();
    auto& spare = door.add_component<Gear>();
    auto& inner = spare.tag->create_subobject<Tag>();
    door.target = Ref<Object>(inner);
    match.step_unheard(1);
    referee.subsystem<Score>()->total = 40;
    inner.number = 5;
    crate.gear->tag->number = 6;
    server.world().spawn(*server.engine().find_class("Umpire"));
    match.step(2);
    crate.parcel.edit().label.text.assign(1500, 'x');
    spare.call<&Gear::ring>(3);
    door.remove_component(spare);
    crate_named(server.world(), "bob").destroy();
    match.step(2);
    crate.remove_component(referee);
    crate.set_subobject_visibility(*crate.gear, Visibility::owner_only);
    door.remove_component(*door.gear);
    door.set_relevance(Relevance::owner_only());
    match.step(2);
    crate.set_relevance(Relevance::owner_only());
    door.set_relevance(Relevance::always());
}

/// Moves, a joint, a named kind of group, and the answers to requests.
void play_trade(Server& server, Recording& match) {
    Crate& door = crate_named(server.world(), "door");
    auto& crate = server.world().spawn<Crate>();
    auto& referee = crate.add_component<Referee>();
    auto& other_referee = door.add_component<Referee>();
    auto& tag = crate.create_subobject<Tag>();
    auto& inner = tag.create_subobject<Tag>();
    door.target = Ref<Object>(inner);
    match.step(2);
    for (const int amount : {1, 0, -1}) crate_named(*match.ada.client.world(), "ada").request<&Crate::weigh>(amount);
    inner.move_to(crate);
    tag.move_to(inner);
    other_referee.remove_subsystem<Score>();
    referee.subsystem<Score>()->move_to(other_referee);
    match.step_unheard(1);
    door.set_group("guild", "porters");
    door.dues = 3;
    server.game().connections().front()->join_group("porters");
    match.step(2);
    inner.move_to(*door.gear);
    for (Crate* each : {&door, &crate}) each->parcel.edit().label.text.assign(700, 'x');
    match.step(3);
    tag.move_to(crate_named(server.world(), "vault"));
    other_referee.move_to(crate);
    door.destroy();
}

/// Alike actors, so that there are sibling opens and repeat bunches.
void play_crowd(Server& server, Recording& match) {
    std::vector<Actor*> crowd;
    for (int i = 0; i < 2; ++i) crowd.push_back(&server.world().spawn<Pawn>());
    for (int i = 0; i < 2; ++i) crowd.push_back(&server.world().spawn<Crate>());
    match.step(2);
    for (Actor* each : crowd) each->location.edit().y += 0.25F;
    match.step();
    for (Crate* each : server.world().actors<Crate>()) {
        each->count += 1;
        each->labels.push_back({"same"});
    }
    match.step_unheard(1);
    for (Actor* each : crowd) each->destroy();
    crate_named(server.world(), "bob").destroy();
    match.step(2);
    server.world().spawn<Pawn>();
}

void play_course(Server& server, Recording& match) {
    for (const char* command : {"feature activate customs", "travel hall", "feature deactivate customs"}) {
        const CommandAnswer answer = server.execute(command);
        require(answer.ok, answer.text);
        match.step(command == std::string_view("travel hall") ? 6 : 3);
    }
    auto& mode = *server.world().find_actor<GameMode>();
    mode.restart_player(*mode.controllers().front());
    server.finish();
}

/// One secondary player joins and is kicked, and one is refused.
void play_couch(Server& server, Recording& match) {
    log_in_secondaries(*match.ada.client.game());
    match.step(3);
    server.game().connections().back()->kick("enough");
}

Scene record_scene(const std::string& name, void (*play)(Server&, Recording&)) {
    const std::string replay = content_folder().path(name + ".replay");
    ServerSide side({.level = "yard", .record_file = replay, .checkpoint_interval = Seconds(0.3)}, true);
    Recording match(side.network, [&] { side.step(); });
    play(side.server, match);
    match.step(3);
    side.check();
    match.ada.check();
    return {.to_client = match.to_client,
            .server_trace = side.trace(),
            .client_trace = match.ada.trace(),
            .server_dump = side.server.dump_state(),
            .client_dump = match.ada.client.dump_state(),
            .replay_file = replay};
}

}  // namespace

const std::vector<Scene>& scenes() {
    static const std::vector<Scene> all{record_scene("values", play_values), record_scene("objects", play_objects),
                                        record_scene("crowd", play_crowd),   record_scene("course", play_course),
                                        record_scene("trade", play_trade),   record_scene("couch", play_couch)};
    return all;
}

}  // namespace sheaf::fuzz
