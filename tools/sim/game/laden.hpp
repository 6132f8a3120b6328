#pragma once

#include "game/piece.hpp"

#include <string>
#include <type_traits>

namespace sim {

/// Makes a piece of any class: it has three numbers, and tells its side's listener of each step of its life.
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
        type.template property<&Light::serial>("serial").initial_only();
        type.template property<&Light::open>("open").template on_rep<&Light::on_open>();
        type.template property<&Light::gauge>("gauge").range(0, 100).precision(0.5);
    }

    void on_created_from_replication() override {
        live(LifeStep::created);
        Base::on_created_from_replication();
    }
    void on_destroy() override { live(LifeStep::freed); }

private:
    void on_open(int previous) { notify(field::open, static_cast<std::uint64_t>(previous)); }
};

/// Adds a property of each kind and visibility, and an RPC of each kind.
template <class Base>
class Laden : public Light<Base> {
public:
    sheaf::Replicated<std::string> badge;
    sheaf::Replicated<std::uint64_t> secret;
    sheaf::Replicated<std::string> gossip;
    sheaf::Replicated<sheaf::Ref<sheaf::Object>> target;
    sheaf::ReplicatedArray<std::string> list;
    sheaf::ReplicatedMap<int, std::string> plans;
    sheaf::Replicated<std::string> bulk;

    sheaf::CallResult send(Rpc rpc, std::uint32_t number, const std::string& padding,
                           sheaf::Connection* addressee) override {
        switch (rpc) {
            case Rpc::announce: return send_as<Rpc::announce>(number, padding, addressee);
            case Rpc::flash: return send_as<Rpc::flash>(number, padding, addressee);
            case Rpc::confide: return send_as<Rpc::confide>(number, padding, addressee);
            case Rpc::order: return send_as<Rpc::order>(number, padding, addressee);
            case Rpc::petition: return send_as<Rpc::petition>(number, padding, addressee);
            case Rpc::murmur: break;
        }
        return send_as<Rpc::murmur>(number, padding, addressee);
    }

protected:
    Laden() {
        this->cargo = {&this->serial, &this->open, &this->gauge, &secret, &badge,
                       &gossip,       &target,     &list,        &plans,  &bulk};
    }

    template <class T>
    static void describe_cargo(sheaf::ClassBuilder<T>& type) {
        Light<Base>::describe_numbers(type);
        type.template property<&Laden::badge>("badge");
        type.template property<&Laden::secret>("secret").owner_only().template on_rep<&Laden::on_secret>();
        type.template property<&Laden::gossip>("gossip").skip_owner().template on_rep<&Laden::on_gossip>();
        type.template property<&Laden::target>("target").template on_rep<&Laden::on_target>();
        type.template property<&Laden::list>("list").template on_rep<&Laden::on_list>();
        type.template property<&Laden::plans>("plans")
            .group_only()
            .template on_added<&Laden::on_plan_added>()
            .template on_removed<&Laden::on_plan_removed>()
            .template on_changed<&Laden::on_plan_changed>()
            .template on_rep<&Laden::on_plans>();
        type.template property<&Laden::bulk>("bulk");

        type.template multicast_rpc<&Laden::receive<Rpc::announce>>("announce").reliable();
        type.template multicast_rpc<&Laden::receive<Rpc::flash>>("flash");
        type.template client_rpc<&Laden::receive<Rpc::confide>>("confide").reliable();
        type.template server_rpc<&Laden::receive<Rpc::petition>>("petition").reliable().open_to_all();
        type.template server_rpc<&Laden::receive<Rpc::murmur>>("murmur").open_to_all();
        auto order = type.template server_rpc<&Laden::receive<Rpc::order>>("order").reliable();
        if constexpr (is_ownerless) order.open_to_all();
    }

private:
    static constexpr bool is_ownerless =
        std::is_base_of_v<sheaf::WorldSubsystem, Base> || std::is_base_of_v<sheaf::GameInstanceSubsystem, Base>;

    template <Rpc Which>
    sheaf::CallResult send_as(std::uint32_t number, const std::string& padding, sheaf::Connection* addressee) {
        return addressee != nullptr ? this->template call_on<&Laden::receive<Which>>(*addressee, number, padding)
                                    : this->template call<&Laden::receive<Which>>(number, padding);
    }
    template <Rpc Which>
    void receive(std::uint32_t number, const std::string& /*padding*/) {
        this->run(Which, number);
    }

    void on_secret(std::uint64_t previous) { this->notify(field::secret, previous); }
    void on_gossip(const std::string& previous) { this->notify(field::gossip, digest_of(previous)); }
    void on_target() { this->notify(field::target); }
    void on_list() { this->notify(field::list); }

    // The map's previous digest is worked out from what its element callbacks said, which checks those.
    void on_plan_added(int key, const std::string& value) { plans_gain_ += digest_of(key, value); }
    void on_plan_removed(int key, const std::string& value) { plans_gain_ -= digest_of(key, value); }
    void on_plan_changed(int key, const std::string& value, const std::string& previous) {
        plans_gain_ += digest_of(key, value) - digest_of(key, previous);
    }
    void on_plans() {
        std::uint64_t digest = 0;
        for (const auto& [key, value] : plans) digest += digest_of(key, value);
        this->notify(field::plans, digest - std::exchange(plans_gain_, 0));
    }

    std::uint64_t plans_gain_ = 0;
};

/// For an actor or a component.
template <class Base>
class Playing : public Base {
protected:
    void on_begin_play() override {
        this->live(LifeStep::began);
        Base::on_begin_play();
    }
    void on_end_play(sheaf::EndPlayReason reason) override {
        Base::on_end_play(reason);
        this->live(LifeStep::ended);
    }
};

/// For a subsystem.
template <class Base>
class Serving : public Laden<Base> {
protected:
    void on_init() override { this->live(LifeStep::began); }
    void on_uninit() override { this->live(LifeStep::ended); }
};

/// For an actor: its custom relevance is a list that the game keeps.
template <class Base>
class Acting : public Playing<Base> {
    bool is_relevant_to(const sheaf::Connection& connection) const override {
        const std::optional<std::size_t> client = client_of(&connection);
        return client && has(this->invited, *client);
    }
};

}  // namespace sim
