#pragma once

#include <sheaf/sheaf.hpp>

#include <stdexcept>

namespace duel {

class Crate : public sheaf::Actor {
    SHEAF_CLASS(Crate, sheaf::Actor);

public:
    sheaf::Replicated<int> weight = 0;

    void load(int more) { weight += more; }

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::weight>("weight");
        type.server_rpc<&Self::load>("load").reliable().open_to_all();
    }
};

/// Counts the server's ticks, so it never stops writing.
class Clock : public sheaf::Actor {
    SHEAF_CLASS(Clock, sheaf::Actor);

public:
    sheaf::Replicated<int> ticks = 0;
    /// The count at which that side's gameplay throws.
    int server_breaks_at = -1;
    int client_breaks_at = -1;

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().tick_interval(0s);
        type.property<&Self::ticks>("ticks");
        type.field<&Self::server_breaks_at>("server_breaks_at");
        type.field<&Self::client_breaks_at>("client_breaks_at");
    }
    void on_tick(sheaf::Seconds /*delta*/) override {
        const int limit = has_authority() ? server_breaks_at : client_breaks_at;
        if (limit >= 0 && ticks >= limit) throw std::runtime_error("the spring snapped");
        if (has_authority()) ticks += 1;
    }
};

class Rule : public sheaf::GameSubsystem {
    SHEAF_CLASS(Rule, sheaf::GameSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.abstract(); }
};

class SharedRule : public Rule {
    SHEAF_CLASS(SharedRule, Rule);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

class SecretRule : public Rule {
    SHEAF_CLASS(SecretRule, Rule);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.server_only(); }
};

class Referee : public sheaf::ManagerActor<Rule> {
    SHEAF_CLASS(Referee, sheaf::ManagerActor<Rule>);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

class Paint : public sheaf::Component {
    SHEAF_CLASS(Paint, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

/// Outlives each level.
class Tally : public sheaf::GameInstanceSubsystem {
    SHEAF_CLASS(Tally, sheaf::GameInstanceSubsystem);

public:
    sheaf::Replicated<int> logins = 0;

private:
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated().property<&Self::logins>("logins"); }
    void on_init() override {
        game_instance()->logged_in.subscribe(*this, [this](sheaf::Connection& /*player*/) { logins += 1; });
    }
};

}  // namespace duel

SHEAF_DECLARE_MODULE(duel);
