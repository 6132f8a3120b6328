#include "rpg.hpp"

#include <sheaf/testing.hpp>

#include <iostream>

namespace {

using sheaf::testing::Match;
using sheaf::testing::MatchClient;
using sheaf::testing::MatchOptions;
using Lines = std::vector<std::string>;

void expect(bool holds, const std::string& rule) {
    if (!holds) throw std::runtime_error("broken: " + rule);
}

MatchOptions lossy_and_strict(std::uint64_t seed) {
    return {.modules = {rpg_module()}, .link = {.loss = 0.2}, .seed = seed, .trace = false, .strict = true};
}

/// What most tests start from: a knight and a mage at the camp. The actors are the server's.
struct Camp {
    explicit Camp(std::uint64_t seed) : match(lossy_and_strict(seed)) { match.settle(); }

    Match match;
    MatchClient& ada = match.join("ada");
    MatchClient& bob = match.join("bob", {.login = {{"calling", "mage"}}});
    Hero& knight = hero_of(ada.connection());
    Hero& mage = hero_of(bob.connection());
    Item& axe = *knight.bag->items().front();
    Shop& shop = *match.world().find_actor<Shop>();
    Chest& chest = *match.world().find_actor<Chest>();
    Realm& realm = *match.world().find_actor<Realm>();

    template <class T>
    sheaf::Result<T> await(const sheaf::PendingAnswer<T>& answer) {
        expect(match.step_until([&] { return answer.result() != nullptr; }), "a request is answered");
        return *answer.result();
    }

    /// Makes a request on a player's copy of `target`, and waits for the answer.
    template <auto Method>
    auto ask(const MatchClient& player, const auto& target, const auto&... arguments) {
        return await(player.find(target)->template request<Method>(arguments...));
    }

    sheaf::Result<void> join_party(const MatchClient& player, const std::string& party) {
        sheaf::Result<void> answer = ask<&PartySubsystem::join>(player, *realm.subsystem<PartySubsystem>(), party);
        match.settle();
        return answer;
    }

    std::string execute(const std::string& command) {
        const std::string answer = match.server().execute(command).text;
        match.settle();
        return answer;
    }

    /// Call it on each tick. A hero that keeps moving makes up for a lost packet sooner than an idle actor does.
    void fidget() { knight.location = sheaf::Vec3(knight.location->x > 0 ? 0 : 1, 0, 0); }

    void finish() {
        match.settle();
        for (const std::string& difference : match.differences()) expect(false, difference);
    }
};

ItemKind kind_for(const MatchClient& player, std::string_view name) {
    return player.engine().table<ItemDef>("items").find(name);
}

void test_joining(std::uint64_t seed) {
    Camp camp(seed);
    expect(camp.ada.has_logged("welcome, ada the knight"), "a player is a knight by default");
    expect(camp.bob.has_logged("welcome, bob the mage") && camp.bob.has_logged("you have an oak staff"),
           "a player gets the kit of the calling that they chose");
    expect(!camp.bob.has_logged("welcome, ada"), "only a player's own hero has a display");
    expect(camp.match.join("eve", {.login = {{"calling", "dragon"}}}).reason().ends_with("one of: knight mage"),
           "an unknown calling is refused");
    camp.finish();
}

void test_settings(std::uint64_t seed) {
    MatchOptions options = lossy_and_strict(seed);
    options.settings["gold"] = "700";
    Match rich(options);
    expect(hero_of(rich.join("ada").connection()).gold == 700, "the setting gives the starting gold");

    options.settings["gold"] = "lots";
    const Match mistyped(options);
    expect(mistyped.engine().failure().value_or("").starts_with("the setting gold is lots"),
           "a bad setting fails the match");
}

void test_shop(std::uint64_t seed) {
    Camp camp(seed);
    const auto buy = [&](std::string_view name) {
        return camp.ask<&Shop::buy>(camp.ada, camp.shop, kind_for(camp.ada, name));
    };
    const Hero& hero = *camp.ada.find(camp.knight);
    const Lines& list = camp.ada.find(camp.shop)->price_list;
    expect(list == Lines{"a bearded axe: 1 at 40", "a healing potion: 5 at 10", "the lost crown: 1 at 500"},
           "the price list starts as the level's shelf");

    const sheaf::Ref<Item> axe = buy("axe").value();
    expect(hero.bag->holds(axe.get()) && hero.gold == 10 && list.size() == 2, "a purchase shows before its answer");
    expect(buy("axe").error() == "that is sold out" && buy("nothing").error() == "that is sold out",
           "the shop sells only what it has");
    expect(buy("crown").error() == "that costs 500 gold", "the shop gives no credit");
    expect(buy("potion") && hero.gold == 0, "a hero may spend all");

    expect(camp.ask<&Shop::sell>(camp.ada, camp.shop, axe).value() == 20 && hero.gold == 20, "the shop pays half");
    expect(!camp.ask<&Shop::sell>(camp.ada, camp.shop, axe), "an item is sold once");
    expect(list == Lines{"a healing potion: 4 at 10", "the lost crown: 1 at 500", "a bearded axe: 1 at 40"},
           "the price list follows the shelf");
    camp.finish();
    expect(camp.match.join("cy").is_connected(), "a third player joins");
    camp.finish();
    expect(camp.match.clients().back()->find(camp.shop)->price_list == list, "a late joiner has the same price list");
}

void test_onlooker(std::uint64_t seed) {
    Camp camp(seed);
    camp.join_party(camp.ada, "wolves").value();
    camp.join_party(camp.bob, "wolves").value();
    const Shop& shop = *camp.bob.find(camp.shop);
    const Bag& bag = *camp.bob.find(camp.knight)->bag;
    const auto has_potions = [&](std::size_t count) {
        camp.fidget();
        const std::size_t potions = bag.items().size() - 1;
        expect(static_cast<int>(potions) + shop.shelf[1].count == 5, "a potion is on the shelf or in the bag");
        return potions == count;
    };
    Shop& buyers_shop = *camp.ada.find(camp.shop);
    for (int round = 0; round < 8; ++round) {
        const auto bought = buyers_shop.request<&Shop::buy>(kind_for(camp.ada, "potion"));
        expect(camp.match.step_until([&] { return has_potions(1) && bought.result() != nullptr; }),
               "a party sees a buy");
        buyers_shop.request<&Shop::sell>(bought.result()->value());
        expect(camp.match.step_until([&] { return has_potions(0); }), "a party sees a sale");
    }
    camp.finish();
}

void test_chest(std::uint64_t seed) {
    Camp camp(seed);
    Chest& chest = *camp.ada.find(camp.chest);
    const Bag& bag = *camp.ada.find(camp.knight)->bag;
    const sheaf::Ref<Item> axe = camp.ada.find(camp.axe);
    for (int round = 0; round < 10; ++round) {
        const auto answer = round % 2 == 0 ? chest.request<&Chest::put>(axe) : chest.request<&Chest::take>(axe);
        const auto is_answered = [&] {
            camp.fidget();
            expect(axe && bag.items().size() + chest.bag->items().size() == 2, "the axe is one object in one place");
            return answer.result() != nullptr;
        };
        expect(camp.match.step_until(is_answered) && *answer.result(), "a hero uses the chest");
        expect(bag.holds(axe.get()) == (round % 2 == 1), "the item has moved by the answer");
    }
    expect(camp.ada.has_logged("you part with a bearded axe") && camp.ada.has_logged("you gain a bearded axe"),
           "the display follows the bag");
    camp.match.settle();

    const Item& rope = *camp.chest.bag->items().front();
    const auto adas = chest.request<&Chest::take>(camp.ada.find(rope));
    const auto bobs = camp.bob.find(camp.chest)->request<&Chest::take>(camp.bob.find(rope));
    expect(camp.await(adas).error() + camp.await(bobs).error() == "the item is no longer there",
           "of two who reach for one item, one gets it and the other is told");

    camp.ada.find(camp.knight)->call<&Hero::step_to>(sheaf::Vec3(0, -4, 0));
    expect(camp.await(chest.request<&Chest::put>(axe)).error().starts_with("the request was refused"),
           "a chest that is out of reach refuses, and says so");
    camp.finish();
}

void test_trade(std::uint64_t seed) {
    Camp camp(seed);
    const auto offer = [&](int price) -> Offer& {
        const TradeSubsystem& trades = *camp.realm.subsystem<TradeSubsystem>();
        camp.ask<&TradeSubsystem::offer>(camp.ada, trades, camp.ada.find(camp.axe), camp.ada.find(camp.mage), price)
            .value();
        camp.match.settle();
        expect(camp.match.world().actors<Offer>().size() == 1, "a new offer withdraws the last");
        return *camp.match.world().find_actor<Offer>();
    };
    expect(camp.ask<&Offer::accept>(camp.bob, offer(60)).error() == "that costs 60 gold", "a buyer needs the gold");

    const Offer& fair = offer(35);
    expect(camp.ada.find(fair) == nullptr && camp.bob.find(fair)->kind->title == "a bearded axe",
           "an offer goes to the buyer alone");
    camp.ask<&Offer::accept>(camp.bob, fair).value();
    const Hero& buyer = *camp.bob.find(camp.mage);
    expect(buyer.gold == 15 && buyer.bag->holds(camp.bob.find(camp.axe)), "the buyer has paid, and has the item");
    camp.finish();
    expect(camp.ada.find(camp.knight)->gold == 85 && camp.ada.find(camp.axe) == nullptr, "the seller is paid for it");
}

void test_parties_and_guilds(std::uint64_t seed) {
    Camp camp(seed);
    const auto seen = [&] { return camp.bob.find(camp.knight); };
    expect(seen()->bag->items().empty() && seen()->gold == 0, "a stranger sees neither bag nor gold");
    camp.execute("teleport ada 80 0 0");
    expect(seen() == nullptr, "a stranger is seen only nearby");

    camp.execute("guild ada wolves");
    camp.join_party(camp.bob, "wolves").value();
    expect(seen() == nullptr, "a party is not the guild of the same name");
    camp.execute("guild bob wolves");
    expect(seen() != nullptr && seen()->gold == 50 && seen()->bag->items().empty(), "a guild sees further, and gold");
    camp.execute("teleport ada 200 0 0");
    expect(seen() == nullptr, "a guild's sight has a limit");

    camp.execute("guild bob");
    camp.join_party(camp.ada, "wolves").value();
    expect(seen() != nullptr && seen()->gold == 0 && seen()->bag->items().size() == 1, "a party sees bags anywhere");

    const MatchClient& cy = camp.match.join("cy");
    const MatchClient& di = camp.match.join("di");
    camp.match.settle();
    expect(camp.join_party(cy, "wolves") && !camp.join_party(di, "wolves"), "a party has three places");
    camp.bob.find(camp.realm)->subsystem<PartySubsystem>()->call<&PartySubsystem::leave>();
    camp.match.settle();
    expect(seen() == nullptr && camp.join_party(di, "wolves"), "one who leaves loses sight, and frees a place");
    camp.finish();
}

void test_commands(std::uint64_t seed) {
    Camp camp(seed);
    expect(camp.execute("give ada crown") == "gave ada the lost crown\n", "give answers");
    expect(camp.ada.has_logged("you gain the lost crown"), "a gift arrives");
    expect(camp.execute("give ada crwn").find("did you mean crown") != std::string::npos, "a typo is pointed out");
    while (!camp.knight.bag->is_full()) camp.execute("give ada rope");
    expect(camp.execute("give ada rope") == "error: ada has no room for it\n", "a bag has a limit");
    camp.execute("restock staff 2");
    expect(camp.bob.find(camp.shop)->price_list.back() == "an oak staff: 2 at 30", "restock fills the shelf");
    camp.finish();
}

void test_travel(std::uint64_t seed) {
    Camp camp(seed);
    camp.join_party(camp.ada, "wolves").value();
    const auto too_late = camp.ada.find(camp.shop)->request<&Shop::buy>(kind_for(camp.ada, "potion"));
    camp.execute("travel camp");
    expect(camp.await(too_late).error().starts_with("the request was refused"), "a request outlasts its world");
    expect(!camp.ada.connection().is_in_group("party:wolves"), "a travel disbands the parties");
    camp.finish();
}

void test_bots(std::uint64_t seed) {
    Camp camp(seed);
    const MatchClient& bot = camp.match.join("cy", {.is_bot = true});
    expect(camp.match.step_until([&] { return bot.has_logged("the bot rests: that is sold out"); }), "a bot shops");
    expect(camp.chest.bag->items().size() == 6, "a bot stows what it buys");
    camp.finish();

    MatchOptions options = lossy_and_strict(seed);
    options.net_mode = sheaf::NetMode::standalone;
    options.configure_server = [](sheaf::ServerOptions& server) { server.is_bot = true; };
    Match alone(options);
    expect(alone.step_until([&] { return alone.has_logged("the bot rests: that is sold out"); }), "it plays alone too");
    expect(alone.world().find_actor<Shop>()->price_list.size() == 2, "a local player has a price list");
}

}  // namespace

int main() {
    int status = 0;
    for (const auto test : {test_joining, test_settings, test_shop, test_onlooker, test_chest, test_trade,
                            test_parties_and_guilds, test_commands, test_travel, test_bots}) {
        for (std::uint64_t seed = 1; seed <= 3; ++seed) {
            try {
                test(seed);
            } catch (const std::exception& fault) {
                std::cerr << "seed " << seed << ": " << fault.what() << '\n';
                status = 1;
            }
        }
    }
    return status;
}
