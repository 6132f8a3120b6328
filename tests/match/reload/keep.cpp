#include "keep.hpp"

#include <algorithm>

namespace keep {

std::map<std::string, Numbers>& journal() {
    static std::map<std::string, Numbers> events;
    return events;
}

namespace {

std::string side_of(const sheaf::Object& object) {
    return object.engine().options().log_name;
}

void start_timer(const sheaf::Actor& actor, int build) {
    if (actor.has_authority()) actor.set_repeating_timer(0.1s, [build] { journal()["timer"].push_back(build); });
}

void list_replicated(const sheaf::Object& object, Lines& lines) {
    if (object.is_replicated()) lines.push_back(object.path() + " " + std::to_string(object.net_guid().value));
    for (const sheaf::Object* inner : object.inners()) list_replicated(*inner, lines);
}

void add_common_classes(sheaf::ModuleBuilder& module) {
    module.add<Gem, Glow, Box, SavedBox, Lamp, Mason, LightUp, Hero, Mode, Ledger, Options, Mail>();
    module.table<Item>("items");
}

MatchOptions in_hall(MatchOptions options, const support::TempFolder& folder) {
    options.modules.insert(options.modules.begin(), first_build());
    options.content_dirs = {folder.root()};
    options.level = "hall";
    journal().clear();
    return options;
}

}  // namespace

void Gem::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated().property<&Self::carats>("carats");
}

void Box::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated();
    type.property<&Self::gold>("gold").saved();
    type.property<&Self::weight>("weight").range(0, 10).bits(4);
    type.property<&Self::loot>("loot");
    type.property<&Self::prices>("prices");
    type.property<&Self::twin>("twin");
    type.property<&Self::item>("item");
    type.field<&Self::note>("note");
}

void Mason::on_begin_play() {
    if (!has_authority()) return;
    world()->spawn<Lamp>([](Lamp& lamp) { lamp.gold = 1; });
    add_component<Gem>();
    world()->add_level("cellar");
}

Result<void> LightUp::on_activate() {
    if (!has_authority()) return {};
    game_instance()->world_opened.subscribe(*this, [](sheaf::World& opened) { opened.spawn<Lamp>(); });
    if (sheaf::World* current = game_instance()->current_world()) current->spawn<Lamp>();
    return {};
}

void Hero::describe(sheaf::ClassBuilder<Self>& type) {
    type.property<&Self::location>("location").interpolated().predicted();
    type.property<&Self::level>("level").saved();
    type.input<&Self::move>("move");
}

void Hero::move(const float& speed, const sheaf::Step& step) {
    location += sheaf::Vec3(speed * static_cast<float>(step.delta.count()), 0, 0);
}

void Mode::on_login(sheaf::PlayerController& controller) {
    journal()["login"].push_back(static_cast<int>(controller.owning_connection()->id()));
    Super::on_login(controller);
}

void Ledger::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated();
    type.property<&Self::logins>("logins").saved();
    type.property<&Self::entries>("entries");
}

void Ledger::on_init() {
    game_instance()->logged_in.subscribe(*this, [this](sheaf::Connection& /*player*/) { logins += 1; });
    game_instance()->entered_world.subscribe(*this, [this](sheaf::Connection& /*player*/) { entries += 1; });
}

void Mail::up(int number) {
    journal()["up from " + caller()->player_name()].push_back(number);
}

void Mail::down(int number) {
    journal()["down to " + side_of(*this)].push_back(number);
}

void Mail::shout(int number) {
    journal()["shout to " + side_of(*this)].push_back(number);
}

Result<int> Mail::ask(int number) {
    journal()["asked by " + caller()->player_name()].push_back(number);
    return -number;
}

// NOLINTBEGIN(readability-make-member-function-const): an RPC is not const
void Mail::order(sheaf::Row<Item> wanted, Ref<sheaf::Actor> from) {
    journal()["order from " + (from ? from->name() : "nobody")].push_back(wanted ? wanted->price : 0);
}

void Mail::removed(int number) {
    journal()["removed"].push_back(number);
}

void Mail::retyped(int number) {
    journal()["retyped"].push_back(number);
}

void Mail::retyped_anew(const std::string& text) {
    journal()["retyped"].push_back(static_cast<int>(text.size()));
}
// NOLINTEND(readability-make-member-function-const)

namespace first {

class Post : public Mail {
    SHEAF_CLASS(Post, Mail);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.server_rpc<&Self::removed>("removed").reliable().open_to_all();
        type.server_rpc<&Self::up>("up").reliable().open_to_all();
        type.client_rpc<&Self::down>("down").reliable();
        type.multicast_rpc<&Self::shout>("shout").reliable();
        type.server_request<&Self::ask>("ask").open_to_all();
        type.server_rpc<&Self::order>("order").reliable().open_to_all();
        type.server_rpc<&Self::retyped>("retyped").reliable().open_to_all();
    }
};

void Chest::describe(sheaf::ClassBuilder<Self>& type) {
    type.property<&Self::removed>("removed").saved();
    type.property<&Self::hits>("hits");
    type.property<&Self::tier>("tier");
    type.property<&Self::shape>("shape");
    type.property<&Self::locks>("locks");
}

void Chest::on_begin_play() {
    start_timer(*this, 1);
}

}  // namespace first

namespace second {

class Post : public Mail {
    SHEAF_CLASS(Post, Mail);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.server_rpc<&Self::retyped_anew>("retyped").reliable().open_to_all();
        type.server_rpc<&Self::order>("order").reliable().open_to_all();
        type.server_request<&Self::ask>("ask").open_to_all();
        type.multicast_rpc<&Self::shout>("shout").reliable();
        type.client_rpc<&Self::down>("down").reliable();
        type.server_rpc<&Self::up>("up").reliable().open_to_all();
    }
};

void Chest::describe(sheaf::ClassBuilder<Self>& type) {
    type.property<&Self::added>("added");
    type.property<&Self::locks>("locks");
    type.property<&Self::shape>("shape");
    type.property<&Self::tier>("tier");
    type.property<&Self::health>("health").renamed_from("hits");
    type.migrate<&Self::convert_tier>("tier");
}

void Chest::on_begin_play() {
    start_timer(*this, 2);
}

}  // namespace second

sheaf::ModuleDefinition first_build() {
    return {"keep", [](sheaf::ModuleBuilder& module) {
                add_common_classes(module);
                module.add<first::Chest, first::Post, first::Rat, first::Barrel>();
            }};
}

sheaf::ModuleDefinition second_build() {
    return {"keep", [](sheaf::ModuleBuilder& module) {
                module.add<second::Weather, second::Cask, second::Post, second::Chest>();
                add_common_classes(module);
            }};
}

Content::Content() {
    const auto actor = [](const std::string& name, const std::string& type) {
        return "[[actor]]\nname = \"" + name + "\"\nclass = \"" + type + "\"\n";
    };
    const std::string head = "format = 1\n";
    const std::string rules = head + actor("mode", "Mode") + actor("post", "Post");
    folder.write("levels/hall.toml", rules + actor("mason", "Mason") + actor("chest", "Chest") + actor("urn", "Box") +
                                         "gold = 7\n" + actor("jar", "Box") + "gold = 8\n");
    folder.write("levels/yard.toml", rules + actor("well", "Box"));
    folder.write("levels/cellar.toml", head + actor("crate", "Box"));
    folder.write("levels/cave.toml", head + actor("hoard", "Box") + actor("post", "Post"));
    folder.write("levels/sewer.toml", head + actor("rat", "Rat"));
    folder.write("tables/items.toml", head + "[bread]\nprice = 2\n[sword]\nprice = 30\n");
    folder.write("features/shine.toml",
                 head + "[[action]]\nclass = \"AddComponent\"\nactor = \"Hero\"\ncomponent = \"Glow\"\n");
    folder.write("features/lamps.toml", head + "[[action]]\nclass = \"LightUp\"\n");
}

Keep::Keep(MatchOptions options) : Match(in_hall(std::move(options), folder)) {}

Hero& Keep::hero_of(const std::string& player) const {
    return *world().find_actor<Mode>()->controller_of(*game().find_connection(player))->pawn<Hero>();
}

void Keep::upgrade(const sheaf::ModuleDefinition& build) {
    const Result<void> reloaded = reload(build);
    REQUIRE((reloaded ? "" : reloaded.error()) == "");
}

void Keep::converge() {
    settle_paused();
    CHECK(differences() == Lines());
}

Lines Keep::census() const {
    Lines lines;
    list_replicated(game(), lines);
    for (const sheaf::Level* level : world().levels()) list_replicated(*level, lines);
    // Only the second build has it.
    std::erase_if(lines, [](const std::string& each) { return each.find("Weather") != std::string::npos; });
    std::ranges::sort(lines);
    return lines;
}

Mail& mail_of(const sheaf::World& world) {
    return *sheaf::cast<Mail>(world.level().find_placed("post"));
}

}  // namespace keep
