#include "cards.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace {

constexpr std::size_t seat_count = 2;
constexpr std::size_t hand_size = 3;
constexpr std::size_t deck_size = 20;

TurnSubsystem& turns_of(const sheaf::Object& object) {
    return *object.world()->find_actor<Table>()->subsystem<TurnSubsystem>();
}

}  // namespace

void Seat::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated().tick_interval(0.25s);
    type.property<&Self::hand>("hand").owner_only();
    type.property<&Self::tricks>("tricks");
    type.server_rpc<&Self::play>("play").reliable().validate<&Self::may_play>();
}

bool Seat::may_play(int card) {
    return turns_of(*this).to_play == this && std::ranges::find(hand, card) != hand.end();
}

void Seat::play(int card) {
    hand.erase(static_cast<std::size_t>(std::ranges::find(hand, card) - hand.begin()));
    turns_of(*this).lay(card);
}

// A bot plays its first card. If it asks again before the answer is back, the validator refuses the second call.
void Seat::on_tick(sheaf::Seconds /*delta*/) {
    if (!is_locally_owned() || !game_instance()->local_players().front()->is_bot()) return;
    // Actors arrive in any order, so the table may still lack its subsystems.
    if (world()->find_actor<Table>()->subsystem<TurnSubsystem>() == nullptr) return;
    if (!hand.empty() && may_play(hand[0])) call<&Seat::play>(hand[0]);
}

void DeckSubsystem::deal(const std::vector<Seat*>& seats) {
    std::vector<int> deck(deck_size);
    std::iota(deck.begin(), deck.end(), 1);
    // Whoever knows the seed knows the cards, so a real match needs a secret `--seed`.
    std::mt19937_64 random(engine().options().seed + (deals_++ << 32U));
    std::ranges::shuffle(deck, random);
    for (Seat* seat : seats) {
        seat->hand.clear();
        while (seat->hand.size() < hand_size) {
            seat->hand.push_back(deck.back());
            deck.pop_back();
        }
    }
}

void TurnSubsystem::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated();
    type.property<&Self::to_play>("to_play");
    type.property<&Self::led>("led").range(0, deck_size);
    type.multicast_rpc<&Self::announce>("announce").reliable();
}

void TurnSubsystem::start_round() {
    const std::vector<Seat*> seats = world()->actors<Seat>();
    if (seats.size() < seat_count) return;
    find_subsystem<DeckSubsystem>()->deal(seats);
    led = 0;
    to_play = seats.front();
}

void TurnSubsystem::lay(int card) {
    const std::vector<Seat*> seats = world()->actors<Seat>();
    Seat* player = to_play.get().get();
    Seat* other = player == seats.front() ? seats.back() : seats.front();
    if (led == 0) {
        led = card;
        to_play = other;
        return;
    }
    const bool low_wins = find_subsystem<LowballSubsystem>() != nullptr;
    Seat* winner = (card < led) == low_wins ? player : other;
    winner->tricks += 1;
    call<&Self::announce>(winner->owning_connection()->player_name() + " takes the trick");
    led = 0;
    to_play = winner;
    if (winner->hand.empty()) start_round();
}

void CardsMode::on_login_request(sheaf::LoginRequest& request) {
    if (controllers().size() >= seat_count) request.refusal = "both seats are taken";
}

void CardsMode::on_login(sheaf::PlayerController& controller) {
    world()->spawn<Seat>(&controller);
    turns_of(*this).start_round();
}

void CardsMode::on_logout(sheaf::PlayerController& controller) {
    for (Seat* seat : world()->actors<Seat>())
        if (seat->owner() == &controller) seat->destroy();
    turns_of(*this).to_play = nullptr;
}

SHEAF_MODULE(cards, module) {
    module.add<Seat, TableSubsystem, DeckSubsystem, TurnSubsystem, LowballSubsystem, Table, CardsMode>();
    module.default_level("parlour");
}
