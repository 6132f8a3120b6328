#include "sample_game.hpp"

#include <algorithm>
#include <utility>

namespace sample {
namespace {

std::string name_of(sheaf::EndPlayReason reason) {
    return Lines{"destroyed", "irrelevant", "travel", "quit"}.at(static_cast<std::size_t>(reason));
}

std::string name_of(const Ref<sheaf::Object>& target) {
    return target ? target->type().class_name()
                  : Lines{"null", "pending", "", "gone"}.at(static_cast<std::size_t>(target.state()));
}

using std::to_string;

}  // namespace

void note(const sheaf::Object& object, const std::string& text) {
    if (auto* journal = object.find_subsystem<Journal>()) journal->lines.push_back(text);
}

Lines take_journal(const sheaf::Engine& engine) {
    return std::exchange(engine.subsystem<Journal>()->lines, {});
}

void Thing::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated();
    type.property<&Self::x>("x").on_rep<&Self::on_x>();
    type.property<&Self::y>("y").range(-1000, 1000).on_rep<&Self::on_y>();
    type.property<&Self::label>("label");
    type.property<&Self::secret>("secret").owner_only();
    type.property<&Self::rumour>("rumour").skip_owner();
    type.property<&Self::plan>("plan").group_only();
    type.property<&Self::seed>("seed").initial_only();
    type.property<&Self::target>("target").on_rep<&Self::on_target>();
    type.property<&Self::items>("items")
        .on_added<&Self::on_item_added>()
        .on_changed<&Self::on_item_changed>()
        .on_removed<&Self::on_item_removed>();
    type.property<&Self::table>("table")
        .on_added<&Self::on_entry_added>()
        .on_changed<&Self::on_entry_changed>()
        .on_removed<&Self::on_entry_removed>();
    type.multicast_rpc<&Self::ping>("ping").reliable();
    type.multicast_rpc<&Self::hint>("hint");
    type.multicast_rpc<&Self::look_up>("look_up").reliable();
    type.multicast_rpc<&Self::point_at>("point_at").reliable();
    type.client_rpc<&Self::tell>("tell").reliable();
    type.server_rpc<&Self::order>("order").reliable().validate<&Self::is_valid_order>();
    type.server_rpc<&Self::nudge>("nudge");
    type.server_rpc<&Self::knock>("knock").reliable().open_to_all();
}

void Thing::ping(int number) {
    note(*this, "ping " + to_string(number) + " at x " + to_string(x));
}
void Thing::hint(int number) {
    note(*this, "hint " + to_string(number));
}
void Thing::look_up(const std::string& key) {
    note(*this, (table.contains(key) ? "found " : "missed ") + key);
}
void Thing::point_at(const Ref<sheaf::Object>& object) {
    note(*this, "point at " + name_of(object));
}
void Thing::tell(const std::string& text) {
    note(*this, "told " + text);
}
void Thing::order(int number) {
    note(*this, "order " + to_string(number) + " from " + caller()->player_name());
}
void Thing::nudge(int number) {
    note(*this, "nudge " + to_string(number));
}
void Thing::knock(const Ref<sheaf::Object>& with, const std::string& words) {
    note(*this, caller()->player_name() + " knocks with " + (with ? with->path() : "nothing") + ", " +
                    to_string(words.size()) + " letters");
}
void Thing::on_begin_play() {
    note(*this, "begin at x " + to_string(x));
}
void Thing::on_end_play(sheaf::EndPlayReason reason) {
    note(*this, name_of(reason) + " at x " + to_string(x));
}
void Thing::on_ownership_changed() {
    note(*this, (is_locally_owned() ? "mine, secret " : "not mine, secret ") + *secret);
}
void Thing::on_left_relevance() {
    note(*this, "left");
}
void Thing::on_subobject_created_from_replication(sheaf::Object& subobject) {
    note(*this, "gained " + subobject.type().class_name());
}
void Thing::on_subobject_destroyed_from_replication(sheaf::Object& subobject) {
    note(*this, "lost " + subobject.type().class_name());
}
void Thing::on_x(int previous) {
    note(*this, "x " + to_string(previous) + " to " + to_string(x) + ", y " + to_string(y));
}
void Thing::on_y(int previous) {
    note(*this, "y " + to_string(previous) + " to " + to_string(y) + ", x " + to_string(x));
}
void Thing::on_target() {
    note(*this, "target " + name_of(target));
}
void Thing::on_item_added(const std::string& item) {
    note(*this, "added " + item);
}
void Thing::on_item_changed(const std::string& item, const std::string& previous) {
    note(*this, "changed " + previous + " to " + item);
}
void Thing::on_item_removed(const std::string& item) {
    note(*this, "removed " + item);
}
void Thing::on_entry_added(const std::string& key, int value) {
    note(*this, "added " + key + " " + to_string(value));
}
void Thing::on_entry_changed(const std::string& key, int value, int previous) {
    note(*this, "changed " + key + " " + to_string(previous) + " to " + to_string(value));
}
void Thing::on_entry_removed(const std::string& key, int value) {
    note(*this, "removed " + key + " " + to_string(value));
}

void Pebble::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated();
    type.property<&Self::weight>("weight");
    type.property<&Self::cargo>("cargo");
    type.property<&Self::grains>("grains");
}

void Part::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated();
    type.property<&Self::text>("text");
    type.multicast_rpc<&Self::ring>("ring").reliable();
}
void Part::ring(int number) {
    note(*this, "ring " + to_string(number) + " with " + *text);
}
void Part::on_begin_play() {
    note(*this, "part begins with " + *text);
}
void Part::on_end_play(sheaf::EndPlayReason reason) {
    note(*this, "part " + name_of(reason) + " with " + *text);
}

void Tag::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated();
    type.property<&Self::number>("number");
}

void Machine::describe(sheaf::ClassBuilder<Self>& type) {
    type.default_subobject<&Self::motor>("Motor").default_subobject<&Self::paint>("Paint");
}

void Rule::describe(sheaf::ClassBuilder<Self>& type) {
    type.abstract();
}
void Rule::on_init() {
    note(*this, "init " + type().class_name());
}
void Rule::on_uninit() {
    note(*this, "uninit " + type().class_name());
}

void Score::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated();
    type.property<&Self::total>("total").range(0, 1000).on_rep<&Self::on_total>();
    type.multicast_rpc<&Self::cheer>("cheer").reliable();
}
void Score::cheer() {
    note(*this, is_initialised() ? "cheer" : "cheer too late");
}
void Score::on_init() {
    note(*this, "init Score at " + to_string(total));
}
void Score::on_total(int previous) {
    note(*this, "total " + to_string(previous) + " to " + to_string(total));
}

void Audit::describe(sheaf::ClassBuilder<Self>& type) {
    type.server_only();
}
void Referee::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated();
}
void Referee::on_begin_play() {
    note(*this, "referee begins");
}
void ManualReferee::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated();
}
void Umpire::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated();
}
void Court::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated();
    type.default_subobject<&Self::left>("Left")
        .default_subobject<&Self::right>("Right")
        .default_subobject<&Self::aside>("Aside");
}

SHEAF_MODULE(game, module) {
    module.add<Journal, Thing, Pebble, Part, LocalPart, Tag, Machine>();
    module.add<Rule, Score, Audit, Hud, Referee, LocalReferee, ManualReferee, Umpire, Court>();
}

sheaf::LevelDescription yard() {
    const auto set_x = [](sheaf::Actor& door) { static_cast<Thing&>(door).x = 7; };
    return {.name = "yard",
            .package = "game",
            .actors = {{"Door", "Thing", set_x}, {"Gate", "Thing"}, {"Pump", "Machine"}, {"Judge", "Umpire"}}};
}

sheaf::testing::MatchOptions options() {
    return {.modules = {game_module()}};
}

void converge(Match& match) {
    match.settle();
    REQUIRE(match.differences() == Lines{});
}

std::size_t count_lines(const Lines& lines, const Lines& pieces) {
    return static_cast<std::size_t>(std::ranges::count_if(lines, [&](const std::string& line) {
        return std::ranges::all_of(pieces,
                                   [&](const std::string& piece) { return line.find(piece) != std::string::npos; });
    }));
}

}  // namespace sample
