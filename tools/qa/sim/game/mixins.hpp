#pragma once

#include "game/piece.hpp"

#include <string>
#include <type_traits>

namespace sim {

/// Makes any class a `Piece`: adds three numbers, and reports each lifecycle callback to its side's listener.
template <class Base>
class Light : public Base, public Piece {
public:
    sheaf::Replicated<std::uint32_t> serial;
    sheaf::Replicated<int> open;
    sheaf::Replicated<float> gauge;

protected:
    Light() : Piece(static_cast<sheaf::Object&>(*this)) { cargo = {&serial, &open, &gauge}; }

    template <class T>
    static void describe_numbers(sheaf::ClassBuilder<T>& type) {
        type.replicated();
        type.template property<&Light::serial>("serial").saved().initial_only();
        type.template property<&Light::open>("open").saved().template on_rep<&Light::on_open>();
        type.template property<&Light::gauge>("gauge").saved().range(0, 100).precision(0.5);
    }

    void on_created_from_replication() override {
        hear({Hook::created});
        Base::on_created_from_replication();
    }
    void on_destroyed_from_replication() override {
        hear({});
        Base::on_destroyed_from_replication();
    }
    void on_destroy() override { hear({Hook::freed}); }

private:
    void on_open(int previous) { notify(field::open, static_cast<std::uint64_t>(previous)); }
};

/// Adds a property of each kind and visibility, and an RPC of each kind.
template <class Base>
class WithCargo : public Light<Base> {
public:
    using Target = sheaf::Ref<sheaf::Object>;

    sheaf::Replicated<std::string> badge;
    sheaf::Replicated<std::uint64_t> secret;
    sheaf::Replicated<std::string> gossip;
    sheaf::Replicated<Target> target;
    sheaf::ReplicatedArray<std::string> list;
    sheaf::ReplicatedMap<int, std::string> plans;
    sheaf::Replicated<std::string> bulk;
    sheaf::Replicated<std::string> vault;
    sheaf::Replicated<std::uint64_t> rumour;
    sheaf::Replicated<std::uint64_t> creed;
    sheaf::Replicated<Crate> crate;
    sheaf::ReplicatedArray<Target> allies;

    sheaf::CallResult send(Rpc rpc, const Parcel& parcel, sheaf::Connection* addressee) override {
        switch (rpc) {
            case Rpc::announce: return send_as<Rpc::announce>(parcel, addressee);
            case Rpc::flash: return send_as<Rpc::flash>(parcel, addressee);
            case Rpc::confide: return send_as<Rpc::confide>(parcel, addressee);
            case Rpc::order: return send_as<Rpc::order>(parcel, addressee);
            case Rpc::petition: return send_as<Rpc::petition>(parcel, addressee);
            case Rpc::murmur: break;
        }
        return send_as<Rpc::murmur>(parcel, addressee);
    }
    std::optional<sheaf::PendingAnswer<std::uint32_t>> ask(const Parcel& parcel) override {
        return this->template request<&WithCargo::buy>(parcel);
    }

protected:
    WithCargo() {
        this->cargo = {&this->serial, &this->open, &this->gauge, &secret, &badge,  &gossip, &target, &list,
                       &plans,        &bulk,       &vault,       &crate,  &allies, &rumour, &creed};
    }

    template <class T>
    static void describe_cargo(sheaf::ClassBuilder<T>& type) {
        Light<Base>::describe_numbers(type);
        type.template property<&WithCargo::badge>("badge").saved();
        type.template property<&WithCargo::secret>("secret")
            .saved()
            .owner_only()
            .template on_rep<&WithCargo::on_secret>();
        type.template property<&WithCargo::gossip>("gossip")
            .saved()
            .skip_owner()
            .template on_rep<&WithCargo::on_gossip>();
        type.template property<&WithCargo::target>("target").saved().template on_rep<&WithCargo::on_target>();
        type.template property<&WithCargo::list>("list").saved().template on_rep<&WithCargo::on_list>();
        type.template property<&WithCargo::plans>("plans")
            .saved()
            .group_only()
            .template on_added<&WithCargo::on_plan_added>()
            .template on_removed<&WithCargo::on_plan_removed>()
            .template on_changed<&WithCargo::on_plan_changed>()
            .template on_rep<&WithCargo::on_plans>();
        type.template property<&WithCargo::bulk>("bulk").saved();
        type.template property<&WithCargo::vault>("vault").saved().owner_only();
        type.template property<&WithCargo::rumour>("rumour")
            .saved()
            .group_only("party")
            .template on_rep<&WithCargo::on_rumour>();
        type.template property<&WithCargo::creed>("creed")
            .saved()
            .group_only("guild")
            .and_owner()
            .template on_rep<&WithCargo::on_creed>();
        type.template property<&WithCargo::crate>("crate")
            .saved()
            .template on_rep<&WithCargo::on_crate>()
            .template member<&Crate::weights>()
            .range(-9, 9);
        type.template property<&WithCargo::allies>("allies")
            .saved()
            .template on_added<&WithCargo::on_ally_added>()
            .template on_removed<&WithCargo::on_ally_removed>()
            .template on_changed<&WithCargo::on_ally_changed>()
            .template on_rep<&WithCargo::on_allies>();

        describe_announce(type);
        type.template multicast_rpc<&WithCargo::receive<Rpc::flash>>("flash");
        type.template client_rpc<&WithCargo::receive<Rpc::confide>>("confide").reliable();
        type.template server_rpc<&WithCargo::receive<Rpc::petition>>("petition").reliable().open_to_all();
        type.template server_rpc<&WithCargo::receive<Rpc::murmur>>("murmur").open_to_all();
        auto order = type.template server_rpc<&WithCargo::receive<Rpc::order>>("order").reliable();
        if constexpr (is_ownerless) order.open_to_all();
        type.template server_request<&WithCargo::buy>("buy").open_to_all().template validate<&WithCargo::may_buy>();
    }

    template <class T>
    static auto describe_announce(sheaf::ClassBuilder<T>& type) {
        return type.template multicast_rpc<&WithCargo::receive<Rpc::announce>>("announce").reliable();
    }

    void on_construct() override {
        Base::on_construct();
        watching_badge_ =
            badge.subscribe([this](const std::string& previous) { this->notify(field::badge, digest_of(previous)); });
    }

private:
    static constexpr bool is_ownerless =
        std::is_base_of_v<sheaf::WorldSubsystem, Base> || std::is_base_of_v<sheaf::GameInstanceSubsystem, Base>;

    template <Rpc Which>
    sheaf::CallResult send_as(const Parcel& parcel, sheaf::Connection* addressee) {
        return addressee != nullptr ? this->template call_on<&WithCargo::receive<Which>>(*addressee, parcel)
                                    : this->template call<&WithCargo::receive<Which>>(parcel);
    }
    template <Rpc Which>
    void receive(const Parcel& parcel) {
        this->run(Which, parcel);
    }

    bool may_buy(const Parcel& parcel) { return this->admit(parcel); }
    sheaf::Result<std::uint32_t> buy(const Parcel& parcel) { return this->serve(parcel); }

    void on_rumour(std::uint64_t previous) { this->notify(field::rumour, previous); }
    void on_creed(std::uint64_t previous) { this->notify(field::creed, previous); }
    void on_secret(std::uint64_t previous) { this->notify(field::secret, previous); }
    void on_gossip(const std::string& previous) { this->notify(field::gossip, digest_of(previous)); }
    void on_target() { this->notify(field::target); }
    void on_list() { this->notify(field::list); }
    void on_crate(const Crate& previous) { this->notify(field::crate, digest_of(previous)); }

    // The changes that the element callbacks report are summed, to be compared with the container's actual change.
    void gain(std::optional<std::uint64_t>& total, std::uint64_t amount) {
        total = total.value_or(0) + amount;
        this->hear({Hook::element});
    }
    void on_plan_added(int key, const std::string& value) { gain(plans_gain_, digest_of(key, value)); }
    void on_plan_removed(int key, const std::string& value) { gain(plans_gain_, 0 - digest_of(key, value)); }
    void on_plan_changed(int key, const std::string& value, const std::string& previous) {
        gain(plans_gain_, digest_of(key, value) - digest_of(key, previous));
    }
    void on_plans() { this->notify(field::plans, {}, std::exchange(plans_gain_, {}).value_or(0)); }

    void on_ally_added(const Target& /*ally*/) { gain(allies_gain_, 1); }
    void on_ally_removed(const Target& /*ally*/) { gain(allies_gain_, ~std::uint64_t{0}); }
    void on_ally_changed(const Target& /*ally*/, const Target& /*previous*/) { gain(allies_gain_, 0); }
    /// The sum is reported only after an element callback, so a change without any is not checked.
    void on_allies() {
        if (allies_gain_) this->notify(field::allies, {}, std::exchange(allies_gain_, {}));
    }

    std::optional<std::uint64_t> plans_gain_;
    std::optional<std::uint64_t> allies_gain_;
    sheaf::ScopedSubscription watching_badge_;
};

/// For an actor or a component.
template <class Base>
class Playing : public Base {
protected:
    void on_begin_play() override {
        this->hear({Hook::began});
        Base::on_begin_play();
    }
    void on_end_play(sheaf::EndPlayReason reason) override {
        this->hear({.hook = Hook::ended,
                    .reason = reason == sheaf::EndPlayReason::destroyed    ? EndReason::destroyed
                              : reason == sheaf::EndPlayReason::irrelevant ? EndReason::irrelevant
                              : reason == sheaf::EndPlayReason::travel     ? EndReason::travel
                                                                           : EndReason::untold});
        Base::on_end_play(reason);
    }
};

/// For a subsystem.
template <class Base>
class Serving : public WithCargo<Base> {
protected:
    void on_init() override { this->hear({Hook::began}); }
    void on_uninit() override { this->hear({Hook::ended}); }
};

/// For an actor: its custom relevance is a list that the game keeps.
template <class Base>
class Acting : public Playing<Base> {
    bool is_relevant_to(const sheaf::Connection& connection) const override {
        return has(this->invited, player_of(connection));
    }
    void on_ownership_changed() override {
        this->hear({Hook::ownership_changed});
        Base::on_ownership_changed();
    }
    void on_left_relevance() override { this->hear({Hook::left_relevance}); }
    void on_subobject_created_from_replication(sheaf::Object& /*subobject*/) override { this->hear({}); }
    void on_subobject_destroyed_from_replication(sheaf::Object& /*subobject*/) override { this->hear({}); }
};

}  // namespace sim
