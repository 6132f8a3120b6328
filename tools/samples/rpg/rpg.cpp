#include "rpg.hpp"

#include "bot.hpp"
#include "hud.hpp"

#include <charconv>

/// Gives a new player the hero that they chose with `--login calling=NAME`, and the gold of `--set gold=AMOUNT`.
class RpgMode : public sheaf::GameMode {
    SHEAF_CLASS(RpgMode, sheaf::GameMode);

public:
    RpgMode() { pawn_class.set<Hero>(); }

private:
    void on_begin_play() override {
        const std::string text = engine().setting("gold").value_or("50");
        const char* const text_end = text.data() + text.size();
        const auto [end, error] = std::from_chars(text.data(), text_end, starting_gold_);
        if (error != std::errc() || end != text_end || starting_gold_ < 0 || starting_gold_ > max_gold)
            engine().fail("the setting gold is " + text + ", and not a number from 0 to " + std::to_string(max_gold));
    }

    void on_login_request(sheaf::LoginRequest& request) override {
        if (calling_in(request.options)) return;
        request.refusal = "the login option calling must be one of:";
        for (const sheaf::Row<Calling> each : callings().rows()) *request.refusal += " " + std::string(each.name());
    }

    /// For a player who has been here before, the save then replaces all of this.
    void prepare_pawn(sheaf::Pawn& pawn, sheaf::PlayerController& controller) override {
        Hero& hero = *sheaf::cast<Hero>(&pawn);
        hero.calling = calling_in(controller.owning_connection()->login_options());
        hero.gold = starting_gold_;
        for (const ItemKind kind : hero.calling->kit) hero.bag->add(kind);
    }

    sheaf::Table<Calling> callings() const { return engine().table<Calling>("callings"); }

    sheaf::Row<Calling> calling_in(const sheaf::KeyValues& options) const {
        return callings().find(options.contains("calling") ? options.at("calling") : "knight");
    }

    int starting_gold_ = 0;
};

SHEAF_MODULE(rpg, module) {
    module.table<ItemDef>("items").table<Calling>("callings");
    module.add<Item, Bag, Backpack, Hero, HeroView, Hud, Bot, Chest, Shop, Offer, Entrance, Exit, RpgMode>();
    module.add<Realm, RealmSubsystem, PartySubsystem, TradeSubsystem, AdminSubsystem>();
    module.default_level("camp");
}
