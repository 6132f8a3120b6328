#include "promises/promise_game.hpp"

#include <cmath>

namespace promises {
namespace {

void testify(bool condition, const sheaf::Object& object, const std::string& what) {
    auto* witness = object.find_subsystem<Witness>();
    if (!condition && witness != nullptr) witness->violations.push_back(object.path() + ": " + what);
}

template <class T>
void describe_values(sheaf::ClassBuilder<T>& type) {
    type.replicated();
    type.template property<&T::open>("open");
    type.template property<&T::secret>("secret").owner_only();
    type.template property<&T::gossip>("gossip").skip_owner();
    type.template property<&T::target>("target");
    type.template property<&T::list>("list");
    type.template property<&T::plans>("plans").group_only();
}

template <class T>
std::string values_of(const T& object, const Viewer& viewer) {
    using enum sheaf::Visibility;
    std::string text = "open " + std::to_string(object.open) + " secret " +
                       std::to_string(viewer.sees(owner_only) ? *object.secret : 0);
    text += " gossip " + (viewer.sees(skip_owner) ? std::to_string(object.gossip->size()) : "0") + " list";
    for (const std::string& item : object.list) text += " " + item;
    text += " plans";
    for (const auto& [key, value] : object.plans) {
        if (viewer.sees(group_only)) text += " " + std::to_string(key) + "=" + std::to_string(value);
    }
    return text;
}

}  // namespace

bool Viewer::sees(sheaf::Visibility visibility) const {
    using enum sheaf::Visibility;
    return holds_all || visibility == everyone ||
           (visibility == group_only ? is_in_group : is_owner == (visibility == owner_only));
}

void Gear::describe(sheaf::ClassBuilder<Self>& type) {
    describe_values(type);
    type.multicast_rpc<&Self::count>("count").reliable();
}

void Gear::on_init() {
    testify(++inits_ == 1, *this, "initialised twice");
    testify(manager<Gearbox>()->is_playing(), *this, "initialised before its Manager began");
}

void Gear::on_uninit() {
    testify(--inits_ == 0, *this, "uninitialised without an init");
}

void Gear::on_destroy() {
    testify(inits_ == 0, *this, "destroyed without an uninit");
}

void Gear::count(int number, int stamp) {
    find_outer<Rover>()->count(number, stamp);
}

void Gearbox::describe(sheaf::ClassBuilder<Self>& type) {
    describe_values(type);
}

void Rover::describe(sheaf::ClassBuilder<Self>& type) {
    describe_values(type);
    type.property<&Self::stamp>("stamp");
    type.property<&Self::calls_made>("calls_made");
    type.default_subobject<&Self::built_in>("BuiltIn");
    type.multicast_rpc<&Self::count>("count").reliable();
}

void Rover::on_begin_play() {
    testify(has_authority() || is_placed() || stamp > 0, *this, "began play without its initial values");
}

void Rover::on_end_play(sheaf::EndPlayReason reason) {
    if (reason != sheaf::EndPlayReason::quit) check_calls_arrived();
}

void Rover::count(int number, int stamp_at_call) {
    if (has_authority()) return;
    ++find_subsystem<Witness>()->calls_run;
    testify(stamp >= stamp_at_call, *this, "call " + std::to_string(number) + " ran before its state");
    // A placed actor stays while it is out of view, and so misses calls.
    const bool may_skip = last_call_ == 0 || is_placed();
    testify(may_skip ? number > last_call_ : number == last_call_ + 1, *this,
            "call " + std::to_string(number) + " ran after call " + std::to_string(last_call_));
    last_call_ = number;
}

void Rover::check_calls_arrived() {
    testify(last_call_ == 0 || is_placed() || last_call_ >= calls_made, *this, "a reliable call never ran");
}

std::string Rover::state(const Viewer& viewer) const {
    std::string text = "stamp " + std::to_string(stamp) + " " + values_of(*this, viewer);
    text += " at " + std::to_string(std::lround(location->x)) + "," + std::to_string(std::lround(location->y));
    std::map<std::string, std::string> parts;
    for (const Gearbox* box : components<Gearbox>()) {
        if (!viewer.sees(box->visibility)) continue;
        parts[box->name()] = values_of(*box, viewer);
        for (const Gear* gear : box->subsystems()) parts[box->name() + "/" + gear->name()] = values_of(*gear, viewer);
    }
    for (const auto& [name, values] : parts) text += "\n  " + name + ": " + values;
    return text;
}

void SlowRover::describe(sheaf::ClassBuilder<Self>& type) {
    type.max_update_rate(4);
}

void Postbox::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated().property<&Self::target>("target");
    type.server_rpc<&Self::post>("post").reliable().open_to_all();
}

void Postbox::post(int number, const std::string& /*padding*/) {
    testify(number == ++received[caller()->player_name()], *this, "a client's call came out of order");
}

SHEAF_MODULE(promises, module) {
    module.add<Witness, Gear, Cog, Gearbox, Rover, SlowRover, Postbox>();
}

}  // namespace promises
