#include "rpg.hpp"

#include <sheaf/server/save_store.hpp>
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

/// Each match with these options goes on where the one before it ended.
MatchOptions with_a_save(std::uint64_t seed) {
    MatchOptions options = lossy_and_strict(seed);
    options.save_store = sheaf::make_memory_save_store();
    return options;
}

Lines names_in(const Bag& bag) {
    Lines names;
    for (const Item* item : bag.items()) names.emplace_back(item->kind.get().name());
    return names;
}

/// A knight and a mage in a match.
struct Players {
    explicit Players(const MatchOptions& options) : match(options) { match.settle(); }

    Match match;
    MatchClient& ada = match.join("ada");
    MatchClient& bob = match.join("bob", {.login = {{"calling", "mage"}}});

    /// The server's oldest actor of that class.
    template <class T>
    T& the() const {
        return *match.world().find_actor<T>();
    }
    PartySubsystem& parties() const { return *the<Realm>().subsystem<PartySubsystem>(); }
    std::size_t dungeons() const { return match.world().levels().size() - 1; }

    /// The server's actor of that class in the level where the player's hero is.
    template <class T>
    T& beside(const MatchClient& player) const {
        return *hero_of(player.connection()).level().find_inner<T>();
    }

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
        sheaf::Result<void> answer = ask<&PartySubsystem::join>(player, parties(), party);
        match.settle();
        return answer;
    }

    /// Returns the chest of the dungeon that the player has entered.
    Chest& enter(const MatchClient& player) {
        ask<&Entrance::enter>(player, the<Entrance>()).value();
        match.settle();
        return beside<Chest>(player);
    }

    void take_first(const MatchClient& player, const Chest& chest) {
        ask<&Chest::take>(player, chest, player.find(*chest.bag->items().front())).value();
    }

    std::string execute(const std::string& command) {
        const std::string answer = match.server().execute(command).text;
        match.settle();
        return answer;
    }

    void finish() {
        match.settle();
        for (const std::string& difference : match.differences()) expect(false, difference);
    }
};

/// What most tests start from. The actors are the server's, and a reload or a travel would end them.
struct Camp : Players {
    explicit Camp(std::uint64_t seed) : Players(lossy_and_strict(seed)) {}

    Hero& knight = hero_of(ada.connection());
    Hero& mage = hero_of(bob.connection());
    Item& axe = *knight.bag->items().front();
    Shop& shop = the<Shop>();
    Chest& chest = the<Chest>();
    Realm& realm = the<Realm>();

    /// Call it on each tick. A hero that keeps moving makes up for a lost packet sooner than an idle actor does.
    void fidget() { knight.location = sheaf::Vec3(knight.location->x > 0 ? 0 : 1, 0, 0); }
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

void test_dungeon(std::uint64_t seed) {
    Camp camp(seed);
    expect(camp.ask<&Entrance::enter>(camp.ada, camp.the<Entrance>()).error() == "only a party may enter",
           "a dungeon is for a party");
    const MatchClient& cy = camp.match.join("cy");
    camp.match.settle();
    camp.join_party(camp.ada, "wolves").value();
    camp.join_party(camp.bob, "wolves").value();
    camp.join_party(cy, "crows").value();

    const Chest& wolves = camp.enter(camp.ada);
    const Chest& crows = camp.enter(cy);
    expect(&camp.enter(camp.bob) == &wolves && &crows != &wolves, "each party has one copy of the dungeon");
    expect(cy.world().levels().size() == 2 && cy.find(wolves) == nullptr && cy.find(camp.knight) == nullptr,
           "a party neither loads nor sees another's copy");
    camp.ask<&Chest::take_all>(camp.ada, wolves).value();
    expect(wolves.bag->items().empty() && names_in(*crows.bag) == Lines{"ring", "ring"}, "a copy has its own loot");
    const TradeSubsystem& trades = *camp.realm.subsystem<TradeSubsystem>();
    expect(!camp.knight.is_near(hero_of(cy.connection())) &&
               camp.ask<&TradeSubsystem::offer>(camp.ada, trades, camp.ada.find(camp.axe), camp.ada.find(camp.mage), 1),
           "heroes trade within one copy alone");
    camp.finish();

    camp.ask<&Exit::leave>(camp.ada, camp.beside<Exit>(camp.ada)).value();
    camp.finish();
    expect(camp.dungeons() == 2 && names_in(*camp.ada.find(camp.knight)->bag) == Lines{"axe", "ring", "ring"},
           "a hero takes the loot out, and the dungeon stays for the other");
    camp.ask<&Exit::leave>(camp.bob, camp.beside<Exit>(camp.bob)).value();
    cy.find(camp.parties())->call<&PartySubsystem::leave>();
    camp.finish();
    expect(camp.dungeons() == 0 && cy.world().levels().size() == 1 && !hero_of(cy.connection()).level().is_added(),
           "a dungeon goes with the last hero who leaves it, or leaves the party");
}

void test_logout(std::uint64_t seed) {
    MatchOptions options = with_a_save(seed);
    options.tick_rate = 10;
    Players camp(options);
    camp.join_party(camp.ada, "wolves").value();
    camp.take_first(camp.ada, camp.enter(camp.ada));
    camp.ada.leave();
    expect(camp.match.step_until([&] { return !camp.ada.has_connection(); }), "a player logs out");

    const MatchClient& ada = camp.match.join("ada");
    camp.finish();
    const Hero& hero = hero_of(ada.connection());
    expect(names_in(*hero.bag) == Lines{"axe", "ring"} && hero.is_near(camp.the<Entrance>()),
           "one who logs out in a dungeon keeps the loot, and starts at the camp");
    expect(names_in(*camp.enter(ada).bag) == Lines{"ring"}, "the dungeon has waited");

    ada.leave();
    const sheaf::Seconds left_at = camp.match.world().time();
    expect(camp.match.step_until([&] { return camp.dungeons() == 0; }) &&
               camp.match.world().time() - left_at >= Exit::patience,
           "a dungeon that nobody returns to goes at last");
}

void test_restart(std::uint64_t seed) {
    const MatchOptions options = with_a_save(seed);
    {
        Players camp(options);
        camp.join_party(camp.ada, "wolves").value();
        camp.join_party(camp.bob, "wolves").value();
        camp.execute("guild bob bards");
        // No save has come yet, so the first one finds this chest and the knight's bag empty.
        camp.ask<&Chest::take_all>(camp.bob, camp.the<Chest>()).value();
        Item* axe = camp.ada.find(*hero_of(camp.ada.connection()).bag->items().front());
        camp.ask<&Shop::sell>(camp.ada, camp.the<Shop>(), axe).value();
        camp.take_first(camp.bob, camp.enter(camp.bob));
        camp.execute("teleport ada 1 2 0");
    }
    Players camp(options);
    const Hero& knight = hero_of(camp.ada.connection());
    const Hero& mage = hero_of(camp.bob.connection());
    expect(knight.bag->items().empty() && knight.gold == 70 && knight.location == sheaf::Vec3(1, 2, 0),
           "a hero keeps gold and place, and gets no second kit");
    expect(names_in(*mage.bag) == Lines{"staff", "potion", "rope", "ring"}, "a hero keeps all in the bag");
    expect(camp.the<Chest>().bag->items().empty(), "an emptied chest stays empty");
    expect(camp.ada.find(camp.the<Shop>())->price_list.front() == "a bearded axe: 2 at 40", "the shop keeps its stock");
    expect(camp.parties().party_by_player.size() == 2 && names_in(*camp.ada.find(mage)->bag).size() == 4 &&
               camp.bob.connection().is_in_group("guild:bards"),
           "parties and guilds come back with their heroes");
    expect(names_in(*camp.enter(camp.bob).bag) == Lines{"ring"} && camp.dungeons() == 1, "a dungeon is as it was left");
    camp.finish();
}

void test_full_party(std::uint64_t seed) {
    Players camp(with_a_save(seed));
    camp.join_party(camp.ada, "wolves").value();
    camp.ada.leave();
    expect(camp.match.step_until([&] { return !camp.ada.has_connection(); }), "a player logs out");
    for (const MatchClient* player : {&camp.bob, &camp.match.join("cy"), &camp.match.join("di")}) {
        camp.match.settle();
        camp.join_party(*player, "wolves").value();
    }
    const sheaf::Connection& ada = camp.match.join("ada", {.login = {{"calling", "mage"}}}).connection();
    expect(!ada.is_in_group("party:wolves"), "one who returns to a full party is out of it");
    expect(hero_of(ada).calling.get().name() == "knight" && names_in(*hero_of(ada).bag) == Lines{"axe"},
           "a calling is chosen once");
    camp.finish();
}

void test_reload(std::uint64_t seed) {
    Players camp(seed % 2 == 0 ? with_a_save(seed) : lossy_and_strict(seed));
    const auto knight = [&]() -> Hero& { return hero_of(camp.ada.connection()); };
    const auto mage = [&]() -> Hero& { return hero_of(camp.bob.connection()); };
    camp.join_party(camp.ada, "wolves").value();
    camp.join_party(camp.bob, "wolves").value();
    camp.enter(camp.ada);
    camp.take_first(camp.bob, camp.enter(camp.bob));
    camp.ask<&TradeSubsystem::offer>(camp.ada, *camp.the<Realm>().subsystem<TradeSubsystem>(),
                                     camp.ada.find(*knight().bag->items().front()), camp.ada.find(mage()), 35)
        .value();
    camp.finish();

    const auto objects = [&] {
        const std::string dump = camp.match.server().dump_state();
        return dump.substr(0, dump.find("\"views\""));
    };
    const std::string before = objects();
    const auto too_late = camp.ada.find(camp.beside<Chest>(camp.ada))->request<&Chest::take_all>();
    camp.match.reload(rpg_module()).value();
    expect(objects() == before, "a reload keeps every object, with its GUID and its values");
    expect(camp.await(too_late).error().ends_with("has reloaded its code"), "a request on its way is refused");
    camp.finish();
    camp.ask<&Chest::take_all>(camp.ada, camp.beside<Chest>(camp.ada)).value();
    camp.finish();
    expect(names_in(*camp.bob.find(knight())->bag) == Lines{"axe", "ring"}, "a party still sees into its bags");
    expect(names_in(*camp.the<Chest>().bag) == Lines{"rope"} && camp.beside<Chest>(camp.ada).bag->items().empty(),
           "no chest is filled again");

    camp.ask<&Offer::accept>(camp.bob, camp.the<Offer>()).value();
    expect(names_in(*mage().bag) == Lines{"staff", "potion", "ring", "axe"} && knight().gold == 85, "an offer stands");
    for (const MatchClient* player : {&camp.ada, &camp.bob})
        camp.ask<&Exit::leave>(*player, camp.beside<Exit>(*player)).value();
    camp.finish();
    expect(camp.dungeons() == 0, "the dungeon still goes when it is empty");
    expect(camp.ada.find(camp.the<Shop>())->price_list.size() == 3, "the price list is made again");
}

void test_bots(std::uint64_t seed) {
    Camp camp(seed);
    const MatchClient& bot = camp.match.join("cy", {.is_bot = true});
    const std::string rests = "the bot rests: it is back from the dungeon";
    expect(camp.match.step_until([&] { return bot.has_logged(rests); }), "a bot plays to its end");
    expect(bot.has_logged("sets out: that is sold out") && camp.chest.bag->items().size() == 6,
           "a bot stows what it buys");
    expect(names_in(*hero_of(bot.connection()).bag) == Lines{"axe", "ring", "ring"}, "a bot loots the dungeon");
    camp.finish();

    MatchOptions options = lossy_and_strict(seed);
    options.net_mode = sheaf::NetMode::standalone;
    options.configure_server = [](sheaf::ServerOptions& server) { server.is_bot = true; };
    Match alone(options);
    expect(alone.step_until([&] { return alone.has_logged(rests); }), "it plays alone too");
    const auto prices = [&] { return alone.world().find_actor<Shop>()->price_list.size(); };
    expect(prices() == 2, "a local player has a price list");
    alone.reload(rpg_module()).value();
    alone.step();
    // The new bot still has a request open as the match ends, and answers its failure with another.
    expect(prices() == 2, "a local player has it after a reload too");
}

}  // namespace

int main() {
    int status = 0;
    for (const auto test : {test_joining, test_settings, test_shop, test_onlooker, test_chest, test_trade,
                            test_parties_and_guilds, test_commands, test_travel, test_dungeon, test_logout,
                            test_restart, test_full_party, test_reload, test_bots}) {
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
