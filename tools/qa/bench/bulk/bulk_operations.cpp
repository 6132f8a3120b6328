#include "bulk/bulk_operations.hpp"

#include <sheaf/serialize.hpp>

#include <array>
#include <vector>

namespace sheaf::bench {
namespace {

using Action = BulkOperation::Action;
using testing::Match;

/// Counts the moves of all that were received. The server's are a `std::vector`'s, and the game's own choice.
struct Token {
    static inline std::uint64_t moves = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

    Token() = default;
    explicit Token(std::size_t value) : number(value), is_received(false) {}
    Token(const Token&) = default;
    Token(Token&& other) noexcept { *this = std::move(other); }
    Token& operator=(const Token&) = default;
    Token& operator=(Token&& other) noexcept {
        if (other.is_received) ++moves;
        return *this = std::as_const(other);
    }
    ~Token() = default;

    void serialize(auto& archive) { archive(CEREAL_NVP(number)); }

    std::uint64_t number = 0;
    bool is_received = true;
};

class Socket : public Object {
    SHEAF_CLASS(Socket, Object);
    static void describe(ClassBuilder<Self>& type) { type.replicated(); }
};

class Gem : public Component {
    SHEAF_CLASS(Gem, Component);
    static void describe(ClassBuilder<Self>& type) {
        type.replicated().default_subobject<Socket>("Socket").multicast_rpc<&Self::shine>("shine").reliable();
    }

public:
    void shine() {}
};

class Unit : public Actor {
    SHEAF_CLASS(Unit, Actor);
    static void describe(ClassBuilder<Self>& type) {
        type.replicated().multicast_rpc<&Self::shout>("shout").reliable();
    }

public:
    void shout() {}
};

class Army : public Actor {
    SHEAF_CLASS(Army, Actor);
    static void describe(ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::array>("array").on_rep<&Self::on_change>();
        type.property<&Self::map>("map").on_rep<&Self::on_change>();
        type.property<&Self::list>("list").on_rep<&Self::on_change>();
        type.property<&Self::tokens>("tokens");
    }
    void on_change() {}

public:
    ReplicatedArray<Ref<Unit>> array;
    ReplicatedMap<std::size_t, Ref<Unit>> map;
    Replicated<std::vector<Ref<Unit>>> list;
    ReplicatedArray<Token> tokens;
};

SHEAF_MODULE(bulk, module) {
    module.add<Socket, Gem, Unit, Army>();
}

Connection& player_of(const Match& match) {
    return match.clients().front()->connection();
}

std::vector<Unit*> spawn_units(Match& match, std::size_t count) {
    std::vector<Unit*> units(count);
    for (Unit*& unit : units) unit = &match.world().spawn<Unit>();
    return units;
}

/// Each is in an array, a map and a single value.
std::vector<Unit*> spawn_listed_units(Match& match, std::size_t count) {
    auto& army = match.world().spawn<Army>();
    std::vector<Unit*> units = spawn_units(match, count);
    for (Unit* unit : units) {
        army.array.push_back(unit);
        army.map.set(army.map.size(), unit);
        army.list.edit().emplace_back(unit);
    }
    return units;
}

Action destroying(std::vector<Unit*> units) {
    return [units = std::move(units)] {
        for (Unit* unit : units) unit->destroy();
    };
}

Action destroy_listed(Match& match, std::size_t count) {
    return destroying(spawn_listed_units(match, count));
}

Action reveal_listed(Match& match, std::size_t count) {
    for (Unit* unit : spawn_listed_units(match, count)) {
        unit->set_group("red");
        unit->set_relevance(Relevance::group());
    }
    return [&match] { player_of(match).join_group("red"); };
}

void insert_at_front(Army& army, std::size_t count) {
    for (std::size_t number = 0; number < count; ++number) army.tokens.insert(0, Token(number));
}

Action join_reversed_array(Match& match, std::size_t count) {
    insert_at_front(match.world().spawn<Army>(), count);
    return [&match] { match.join("late"); };
}

/// The inserts themselves cost what they do in a `std::vector`, so they are made beforehand and are left unsent.
Action receive_front_inserts(Match& match, std::size_t count) {
    auto& army = match.world().spawn<Army>();
    match.settle();
    insert_at_front(army, count);
    return [] {};
}

Action erase_every_other(Match& match, std::size_t count) {
    auto& army = match.world().spawn<Army>();
    for (std::size_t number = 0; number < count; ++number) army.tokens.push_back(Token(number));
    return [&army] { army.tokens.erase_if([](const Token& token) { return token.number % 2 == 0; }); };
}

Action destroy_followers(Match& match, std::size_t count) {
    auto& army = match.world().spawn<Army>();
    std::vector<Unit*> units = spawn_units(match, count);
    for (Unit* unit : units) unit->tie_relevance_to(army);
    return destroying(std::move(units));
}

/// Each is owned by the one before, and seen with it.
std::vector<Unit*> spawn_chain(Match& match, std::size_t count) {
    std::vector<Unit*> units = spawn_units(match, count);
    units.front()->set_relevance(Relevance::owner_only());
    units.front()->set_owning_connection(&player_of(match));
    for (std::size_t index = 1; index < count; ++index) {
        units[index]->set_owner(units[index - 1]);
        units[index]->set_relevance(Relevance::with_owner());
    }
    return units;
}

Action build_chain(Match& match, std::size_t count) {
    match.join("onlooker");
    return [&match, count] { spawn_chain(match, count); };
}

Action give_away_chain(Match& match, std::size_t count) {
    Connection& heir = match.join("heir").connection();
    return [&heir, head = spawn_chain(match, count).front()] { head->set_owning_connection(&heir); };
}

Action destroy_chain(Match& match, std::size_t count) {
    std::vector<Unit*> units = spawn_chain(match, count);
    units.front()->set_owning_connection(nullptr);
    units.front()->set_relevance(Relevance::always());
    return destroying(std::move(units));
}

Action call_and_destroy_new_actors(Match& match, std::size_t count) {
    return [&match, count] {
        for (Unit* unit : spawn_units(match, count)) {
            unit->call<&Unit::shout>();
            unit->destroy();
        }
    };
}

Action add_subobjects(Match& match, std::size_t count) {
    return [&army = match.world().spawn<Army>(), count] {
        for (std::size_t index = 0; index < count; ++index) army.add_component<Gem>();
    };
}

Action call_and_destroy_subobjects(Match& match, std::size_t count) {
    add_subobjects(match, count)();
    return [&match] {
        for (Gem* gem : match.world().find_actor<Army>()->components<Gem>()) {
            gem->call<&Gem::shine>();
            gem->destroy();
        }
    };
}

constexpr std::array operations{
    BulkOperation{"Destroying actors that containers list", destroy_listed},
    BulkOperation{"Revealing actors that containers list", reveal_listed},
    BulkOperation{"Joining an array that grew at its front", join_reversed_array},
    BulkOperation{"Receiving inserts at an array's front", receive_front_inserts},
    BulkOperation{"Erasing every other element of an array", erase_every_other},
    BulkOperation{"Destroying the followers of one leader", destroy_followers},
    BulkOperation{"Building a chain of owners", build_chain},
    BulkOperation{"Giving a chain of owners to another player", give_away_chain},
    BulkOperation{"Destroying a chain of owners", destroy_chain},
    BulkOperation{"Spawning, calling and destroying actors", call_and_destroy_new_actors},
    BulkOperation{"Adding subobjects to one actor", add_subobjects},
    BulkOperation{"Calling and destroying one actor's subobjects", call_and_destroy_subobjects},
};

}  // namespace

std::span<const BulkOperation> bulk_operations() {
    return operations;
}

BulkRun::BulkRun(const BulkOperation& operation, std::size_t count)
    : match_({.modules = {bulk_module()}, .bytes_per_second = std::size_t{64} << 20U, .trace = false}) {
    match_.join("player");
    action_ = operation.prepare(match_, count);
    if (operation.prepare != receive_front_inserts) match_.settle();
}

void BulkRun::run() {
    action_();
    match_.settle();
}

std::uint64_t BulkRun::work() const {
    const auto sum = [](const WorkCounters& counters) {
        return counters.actors_visited + counters.encodes + counters.channels_visited + counters.relevance_checks +
               counters.references_visited;
    };
    std::uint64_t work = Token::moves + sum(match_.server().counters());
    for (const testing::MatchClient* each : match_.clients()) work += sum(each->client().counters());
    return work;
}

}  // namespace sheaf::bench
