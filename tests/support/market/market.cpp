#include "market.hpp"

#include <stdexcept>

namespace market {

class Duty : public sheaf::GameSubsystem {
    SHEAF_CLASS(Duty, sheaf::GameSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.abstract(); }
};

/// Writes on every tick. A side whose setting `fail_at` is N fails once it has seen N ticks.
class Toll : public Duty {
    SHEAF_CLASS(Toll, Duty);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().tick_interval(0s);
        type.property<&Self::ticks_>("ticks");
    }
    void on_tick(sheaf::Seconds /*delta*/) override {
        if (has_authority()) ticks_ += 1;
        const std::optional<std::string> limit = engine().setting("fail_at");
        if (limit && ticks_ >= std::stoi(*limit)) engine().fail("the till is empty");
    }

    sheaf::Replicated<int> ticks_ = 0;
};

class Rest : public Duty {
    SHEAF_CLASS(Rest, Duty);
};

class Guild : public sheaf::ManagerActor<Duty> {
    SHEAF_CLASS(Guild, sheaf::ManagerActor<Duty>);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

class Warden : public sheaf::GameInstanceSubsystem {
    SHEAF_CLASS(Warden, sheaf::GameInstanceSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.command<&Self::offer>("offer").help("Puts an item on the stall");
        type.command<&Self::papers>("papers").help("Shows a player's login options");
        type.command<&Self::setting>("setting");
        type.command<&Self::ruin>("ruin");
        type.command<&Self::stumble>("stumble");
    }
    void on_init() override {
        game_instance()->login_requested.subscribe(*this, [](sheaf::LoginRequest& request) {
            if (request.options.contains("banned")) request.refusal = "banned for " + request.options.at("banned");
        });
    }

    void offer(sheaf::Row<Item> item) { game_instance()->current_world()->find_actor<Stall>()->offer = item; }
    std::string papers(const sheaf::Connection& player) const {
        std::string text;
        for (const auto& [key, value] : player.login_options()) text += key + " is " + value + "\n";
        return text;
    }
    sheaf::Result<std::string> setting(const std::string& key) const {
        if (const std::optional<std::string> value = engine().setting(key)) return key + " is " + *value;
        return sheaf::Error{key + " is not set"};
    }
    void ruin(const std::string& reason) { engine().fail(reason); }
    void stumble() const { throw std::runtime_error("a loose cobble"); }
};

}  // namespace market

SHEAF_MODULE(market, module) {
    using namespace market;
    module.add<Stall, Duty, Toll, Rest, Guild, Warden>().table<Item>("items").default_level("square");
}
