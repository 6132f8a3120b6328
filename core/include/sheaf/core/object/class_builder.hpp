#pragma once

#include <sheaf/core/detail/class_info.hpp>
#include <sheaf/core/object/hook_builders.hpp>
#include <sheaf/core/object/object.hpp>
#include <sheaf/core/property/property_builder.hpp>
#include <sheaf/core/property/rpc_builder.hpp>
#include <sheaf/core/smoothing/input_builder.hpp>

#include <memory>
#include <string_view>
#include <type_traits>

namespace sheaf {

class Tickable;
template <class T>
class FieldBuilder;

/// The argument of a class's `static void describe(ClassBuilder<Self>&)`. It starts from the parent's description, so
/// everything but `abstract` is inherited and may be overridden. A mistake throws when the module loads.
template <class T>
class ClassBuilder {
public:
    explicit ClassBuilder(detail::ClassInfo& info) : info_(info) {}

    /// It has no instances of its own.
    ClassBuilder& abstract() { return set(info_.abstract, true); }
    /// Its instances are created on clients, and their properties and RPCs go over the network.
    ClassBuilder& replicated(bool enabled = true) { return set(info_.replicated, enabled); }
    /// It never exists on a client.
    ClassBuilder& server_only() { return set(info_.side, detail::Side::server); }
    /// It never exists on a dedicated server.
    ClassBuilder& client_only() { return set(info_.side, detail::Side::client); }
    /// Its outer must be an `Outer`. A subclass may only narrow this.
    template <class Outer>
    ClassBuilder& within() {
        return set(info_.within, detail::key_of<Outer>());
    }

    /// `on_tick` runs this often; zero means on every tick.
    ClassBuilder& tick_interval(Seconds interval) {
        static_assert(std::is_base_of_v<Tickable, T>, "only actors, components and subsystems tick");
        return set(info_.tick_interval, interval);
    }

    /// Which clients get an actor of this class. `Actor::set_relevance` overrides it for one instance.
    ClassBuilder& relevance(Relevance relevance) { return for_actors().set(info_.relevance, relevance); }
    /// When bandwidth is short, actors are sent in order of priority × waiting time. The default is 1.
    ClassBuilder& priority(float priority) { return for_channels().set(info_.priority, priority); }
    /// Sends at most this many updates a second. Reliable calls and closes do not wait for it.
    ClassBuilder& max_update_rate(double hertz) {
        return for_channels().set(info_.update_interval, Seconds(1 / hertz));
    }

    /// Gives each viewer the rate of the first band that reaches from its view target to the actor, or else of the
    /// last:
    /// `{{30, 60}, {100, 20}, {300, 5}}`. Its owner gets the first. Interpolation and `as_seen_by` follow.
    ClassBuilder& update_rate_by_distance(const std::vector<DistanceRate>& bands) {
        return for_actors().set(info_.distance_rates, bands);
    }
    /// When the server destroys one, a client keeps it until it has drawn it up to that tick.
    ClassBuilder& ends_at_view_time(bool enabled = true) { return for_actors().set(info_.ends_at_view_time, enabled); }
    /// Which clients get a subobject of this class. `Actor::set_subobject_visibility` overrides it for one instance.
    ClassBuilder& visibility(Visibility visibility) {
        static_assert(!std::is_base_of_v<Actor, T>, "an actor has a relevance, not a visibility");
        return set(info_.visibility, detail::VisibilityRule(visibility));
    }
    ClassBuilder& visibility(const GroupOnly& group) {
        visibility(Visibility::group_only);
        info_.set_visibility(group);
        return *this;
    }
    /// Makes all of its properties initial-only.
    ClassBuilder& initial_only(bool enabled = true) { return set(info_.initial_only, enabled); }

    /// Its instances are made again when a save is loaded, an actor with its transform and its owner. Placed actors,
    /// default subobjects and subsystems need no such mark.
    ClassBuilder& saved(bool enabled = true) { return set(info_.is_saved, enabled); }
    /// An instance that a player owns is saved under their identity, else their name. An actor of this class leaves
    /// the world with them, and is made again at their login unless the game spawns it then.
    ClassBuilder& saved_with_player(bool enabled = true) { return set(info_.is_saved_with_player, enabled); }
    /// At a travel its actors move to the new level with all inside them, and neither end nor begin play.
    ClassBuilder& survives_travel(bool enabled = true) { return for_actors().set(info_.survives_travel, enabled); }

    /// A save or a reload makes this class for the objects that had a class of that name.
    ClassBuilder& renamed_from(std::string_view former_name) {
        info_.former_names.emplace_back(former_name);
        return *this;
    }

    /// Calls `void method(const Old&)` with a saved value of that name that no member has taken, as after a change of
    /// type. It runs after the members have their values, and the value is then dropped from the save.
    template <auto Method>
    ClassBuilder& migrate(std::string_view name) {
        using Arguments = detail::ArgumentsOf<Method>;
        static_assert(std::tuple_size_v<Arguments> == 1, "a migration is `void method(const Old&)`");
        using Old = std::tuple_element_t<0, Arguments>;
        const auto run = [](Object& object, const void* old) {
            (static_cast<T&>(object).*Method)(*static_cast<const Old*>(old));
        };
        info_.migrations.push_back({std::string(name), &detail::value_type_of<Old>, run});
        return *this;
    }

    /// Lists a `Replicated`, `ReplicatedArray` or `ReplicatedMap` member. Level files can set it too.
    template <auto Member>
    PropertyBuilder<T, Member> property(std::string_view name) {
        static_assert(std::is_base_of_v<detail::OwnerOf<Member>, T>, "this member belongs to another class");
        static_assert(std::is_base_of_v<detail::PropertySlot, detail::TypeOf<Member>>,
                      "a property is a Replicated<T>, a ReplicatedArray<T> or a ReplicatedMap<Key, T>");
        return PropertyBuilder<T, Member>(info_.add(name, &detail::ErasedMember<Member>::describe));
    }

    /// Lists a plain member that files can set but that does not replicate.
    template <auto Member>
    FieldBuilder<T>& field(std::string_view name) {
        static_assert(std::is_base_of_v<detail::OwnerOf<Member>, T>, "this member belongs to another class");
        static_assert(!std::is_base_of_v<detail::PropertySlot, detail::TypeOf<Member>>, "list this with property()");
        auto builder =
            std::make_shared<FieldBuilder<T>>(*this, info_.add(name, &detail::ErasedMember<Member>::describe));
        last_field_ = builder;
        return *builder;
    }

    /// Called by the actor's owning client; runs on the server.
    template <auto Method>
    auto server_rpc(std::string_view name) {
        return rpc<Method, detail::RpcKind::server>(name);
    }
    /// Called by the server; runs on the actor's owning client.
    template <auto Method>
    auto client_rpc(std::string_view name) {
        return rpc<Method, detail::RpcKind::client>(name);
    }
    /// Called by the server; runs there and on every client that sees the object.
    template <auto Method>
    auto multicast_rpc(std::string_view name) {
        return rpc<Method, detail::RpcKind::multicast>(name);
    }

    /// Made by the actor's owning client with `Object::request`; runs on the server, and returns `Result<T>` to that
    /// client. It is reliable, and in order with the client's other reliable calls.
    template <auto Method>
    RequestBuilder<T, Method> server_request(std::string_view name) {
        static_assert(std::is_base_of_v<detail::OwnerOf<Method>, T>, "this method belongs to another class");
        using Calls = detail::RequestCalls<T, Method>;
        return RequestBuilder<T, Method>(info_.add_pair(Calls::request(name), Calls::answer(name)));
    }

    /// Adds a command to the server's console, which runs on the one live instance of this class. Its arguments are
    /// parsed by their types: a `Connection&` is a player's name, another object is its path, and an optional may be
    /// left out. It returns `void`, `std::string`, or a `Result` of either.
    template <auto Method>
    CommandBuilder command(std::string_view name) {
        static_assert(std::is_base_of_v<detail::OwnerOf<Method>, T>, "this method belongs to another class");
        detail::Command described = detail::describe_command<T, Method>(name, Method);
        described.method = &typeid(detail::MemberTag<Method>);
        return CommandBuilder(info_.add(std::move(described)));
    }

    /// Calls `void method()` once on each side, after begin of play or init, when its conditions first hold.
    template <auto Method>
    ReadyBuilder<T> on_ready() {
        static_assert(std::is_invocable_v<decltype(Method), T&>, "on_ready takes `void method()`");
        const auto run = [](Object& object) { static_cast<void>((static_cast<T&>(object).*Method)()); };
        return ReadyBuilder<T>(info_.add(detail::ReadyHook{&typeid(detail::MemberTag<Method>), run}));
    }

    /// States that `bool method() const` is true of each instance that has begun, on every side and at the end of
    /// every tick. Only `sheaf::testing`, `sheaf-sim` and a strict engine call it. A subclass may list the name again
    /// with another method.
    template <auto Method>
    ClassBuilder& invariant(std::string_view name) {
        static_assert(std::is_invocable_v<decltype(Method), const T&>, "an invariant is `bool method() const`");
        const auto holds = [](const Object& object) {
            return static_cast<bool>((static_cast<const T&>(object).*Method)());
        };
        info_.add(detail::Invariant{std::string(name), holds});
        return *this;
    }

    /// Registers `void method(const Input&, const Step&)`, which advances the actor by one tick with the input from
    /// `Actor::set_input`. The server runs it, and the owning client runs it ahead to predict. A class has at most one.
    template <auto Method>
    InputBuilder<T, Method> input(std::string_view name) {
        static_assert(std::is_base_of_v<Actor, T>, "only an actor takes input");
        using Call = detail::InputCall<T, Method>;
        return InputBuilder<T, Method>(info_.add(Call::step(), Call::rpc(name), Call::guess_rpc(name)));
    }

    /// Registers `void method(const Input&, const Step&)` or `void method(const Step&)`, which advances a component, a
    /// subsystem or an actor by one tick, after all input steps. `Input` is that of its actor. The server runs it, and
    /// so do the clients that predict the actor. It replaces an inherited one.
    template <auto Method>
    ClassBuilder& step() {
        return set(info_.step, detail::object_step<T, Method>());
    }
    /// Registers `void method(const Step&)`, which runs after all other steps and moves many actors at once, as a
    /// physics library does. The server runs it once a tick, and a client for each tick that it predicts or replays.
    /// There it moves only the actors that are `is_simulated`.
    template <auto Method>
    ClassBuilder& world_step() {
        static_assert(std::is_invocable_v<decltype(Method), T&, const Step&>,
                      "a world step is `void method(const sheaf::Step&)`");
        return set(info_.world_step, detail::object_step<T, Method>());
    }

    /// Every instance is constructed with a `Subobject` of this name, such as a component, on each side.
    /// A subclass may list the name again with a more derived class.
    template <class Subobject>
    ClassBuilder& default_subobject(std::string_view name) {
        return add_default<Subobject>(name, nullptr);
    }
    /// The same, and `Member`, a `Ref<Subobject>`, is pointed at it.
    template <auto Member>
    ClassBuilder& default_subobject(std::string_view name) {
        static_assert(detail::is_ref<detail::TypeOf<Member>>, "a default subobject's member is a Ref<T>");
        using Subobject = std::remove_pointer_t<decltype(std::declval<detail::TypeOf<Member>>().get())>;
        return add_default<Subobject>(name, [](Object& outer, Object& subobject) {
            detail::member_of<Member>(outer) = static_cast<Subobject*>(&subobject);
        });
    }

private:
    template <class Setting, class Value>
    ClassBuilder& set(Setting& setting, const Value& value) {
        setting = value;
        return *this;
    }
    ClassBuilder& for_actors() {
        static_assert(std::is_base_of_v<Actor, T>, "this option is for actors");
        return *this;
    }
    ClassBuilder& for_channels() {
        static_assert(std::is_base_of_v<Actor, T> || std::is_base_of_v<Subsystem, T>,
                      "this option is for actors and for world and game-instance subsystems");
        return *this;
    }

    template <class Subobject>
    ClassBuilder& add_default(std::string_view name, void (*assign)(Object&, Object&)) {
        static_assert(!std::is_base_of_v<Subsystem, Subobject> && !std::is_base_of_v<Actor, Subobject>,
                      "subsystems and actors cannot be default subobjects");
        info_.add(detail::DefaultSubobject{std::string(name), detail::key_of<Subobject>(), assign});
        return *this;
    }

    template <auto Method, detail::RpcKind Kind>
    RpcBuilder<T, Method, Kind> rpc(std::string_view name) {
        using Arguments = detail::ArgumentsOf<Method>;
        static_assert(std::is_base_of_v<detail::OwnerOf<Method>, T>, "this method belongs to another class");
        detail::Rpc described;
        described.name = name;
        described.kind = Kind;
        described.method = &typeid(detail::MemberTag<Method>);
        described.type = &detail::value_type_of<Arguments>;
        described.run = &detail::invoke_with<T, Method, Arguments>;
        return RpcBuilder<T, Method, Kind>(info_.add(std::move(described)));
    }

    detail::ClassInfo& info_;
    /// It holds the one before, so a result of `field` serves as a `ClassBuilder&` for as long as this one does.
    std::shared_ptr<void> last_field_;
};

/// Options for the field that `ClassBuilder::field` just listed. Use them within that statement, before the class's
/// own.
template <class T>
class FieldBuilder : public ClassBuilder<T> {
public:
    FieldBuilder(const ClassBuilder<T>& type, detail::Property& field) : ClassBuilder<T>(type), field_(field) {}

    /// As for a property. Writes to a plain member cannot be seen, so each save looks at every object that has one.
    FieldBuilder& saved(bool enabled = true) {
        field_.is_saved = enabled;
        return *this;
    }

    /// As for a property.
    FieldBuilder& renamed_from(std::string_view former_name) {
        field_.former_names.emplace_back(former_name);
        return *this;
    }

private:
    detail::Property& field_;
};

}  // namespace sheaf
