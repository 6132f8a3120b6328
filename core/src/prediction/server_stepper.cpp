#include "prediction/server_stepper.hpp"

#include "base/same_type.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/world/world.hpp>

#include <algorithm>

namespace sheaf::detail {
namespace {

/// The primary connection of the client that sends the actor's inputs. Null if they come from this process.
const Connection* remote_owner_of(const Actor& actor) {
    const Connection* owner = actor.owning_connection();
    return owner != nullptr && !owner->is_local() ? &owner->primary() : nullptr;
}

bool has_predicted_state(const Object& object) {
    return object.type().info().has_predicted || find_inner_if(object, has_predicted_state) != nullptr;
}

void set_current(InputState& input, const StampedInput& stamped) {
    input.current = stamped.value ? stamped.value.get() : input.default_input.get();
    // A client that predicts a rival repeats this input, which a press must not be.
    if (stamped.has_press) return;
    const bool is_same = stamped.is_repeat || stamped.value == input.last;
    input.ticks_unchanged = is_same ? input.ticks_unchanged + 1 : 0;
    input.last = stamped.value;
}

/// The call is unreliable, so a new input goes out a few times, and then now and again.
void send_guess(const InputState& input, const Connection& client, NetDriver& driver) {
    constexpr std::uint32_t first_sends = 4;
    constexpr std::uint32_t ticks_between_repeats = 16;
    if (input.ticks_unchanged >= first_sends && input.ticks_unchanged % ticks_between_repeats != 0) return;
    const std::vector<Rpc>& rpcs = input.actor.type().info().rpcs;
    const Rpc& rpc = *std::ranges::find_if(
        rpcs, [&](const Rpc& each) { return is_same_type(*each.method, *input.step.guess_method); });
    run_callback(input.actor, rpc.name, [&] {
        input.step.with_guess((input.last ? input.last : input.default_input).get(),
                              [&](const void* arguments) { driver.offer_call(input.actor, rpc, arguments, client); });
    });
}

}  // namespace

ServerStepper::Player& ServerStepper::player_of(const Connection& connection) {
    Player& player = players_[connection.primary().id()];
    if (!player.connection) player.connection = const_cast<Connection*>(&connection.primary());
    return player;
}

const ServerStepper::Player* ServerStepper::find_player(const Connection& connection) const {
    const auto found = players_.find(connection.primary().id());
    return found != players_.end() ? &found->second : nullptr;
}

void ServerStepper::follow_owner(InputState& input) {
    const Connection* owner = input.actor.owning_connection();
    const std::uint32_t id = owner != nullptr ? owner->id() : 0;
    if (std::exchange(input.owner_id, id) == id) return;
    forget(input);
    input.reset();
    input.set_predicts({});
    InputMarks marks{.epoch = static_cast<std::uint8_t>(input.marks.epoch + 1)};
    if (const Connection* remote = remote_owner_of(input.actor)) marks.taken = player_of(*remote).queue.taken();
    input.set_marks(marks);
}

void ServerStepper::receive(InputState& input, std::uint8_t epoch, const StampedInput& stamped) {
    follow_owner(input);
    const Connection* owner = remote_owner_of(input.actor);
    if (owner == nullptr || epoch != input.marks.epoch ||
        (input.newest && !is_later_input(stamped.number, *input.newest)))
        return;
    input.newest = stamped.number;
    player_of(*owner).queue.push(Lifecycle::serial(input.actor), stamped, clock_);
}

void ServerStepper::forget(const InputState& input) {
    if (!input.newest) return;
    for (auto& [id, player] : players_) player.queue.forget(Lifecycle::serial(input.actor));
}

void ServerStepper::list_controlled() {
    uncontrolled_.clear();
    bodies_.clear();
    for (auto& [id, player] : players_) player.controlled.clear();
    for (const auto& [serial, state] : steps_.bodies()) {
        if (!state->object.has_authority() || !is_in_play(state->object)) continue;
        bodies_.push_back(state);
        if (!state->input) continue;
        follow_owner(*state->input);
        const Connection* owner = remote_owner_of(state->input->actor);
        (owner != nullptr ? player_of(*owner).controlled : uncontrolled_).push_back(state->input.get());
    }
}

void ServerStepper::take_frame(Player& player) {
    // No actor waits for a client that may not yet know of it.
    const auto has_had_input = [](const InputState* input) { return input->newest.has_value(); };
    player.frame = std::ranges::any_of(player.controlled, has_had_input) ? player.queue.take(clock_) : InputFrame{};
    player.spawn_keys.start_input(player.queue.taken());
    for (InputState* input : player.controlled) {
        if (input->newest || input->marks.taken != player.queue.taken())
            input->set_marks({input->marks.epoch, player.queue.taken(), player.queue.spare()});
        input->current = nullptr;
        if (!player.frame) continue;
        const StampedInput* stamped = player.frame->find(Lifecycle::serial(input->actor));
        set_current(*input, stamped != nullptr ? *stamped : StampedInput{});
        if (stamped != nullptr)
            player.view_lag =
                clock_.newest() - unwrap(stamped->view, clock_.newest() * view_stamps_per_tick) / view_stamps_per_tick;
    }
}

void ServerStepper::round_bodies() const {
    for (const SmoothedState* each : bodies_) {
        if (each->is_predicted_remotely || input_around(each->object) != nullptr)
            run_callback(each->object, "rounding its predicted values", [&] { round_predicted(each->object); });
    }
}

void ServerStepper::step(Seconds delta, bool with_world_steps) {
    list_controlled();
    for (auto& [id, player] : players_) take_frame(player);
    for (InputState* input : uncontrolled_) {
        const StampedInput next = input->next(false);
        local_inputs_.push_back(next.value);
        set_current(*input, next);
    }

    // Clients predict from rounded values.
    round_bodies();
    Steps::run_bodies(bodies_, {delta}, nullptr);
    if (with_world_steps) steps_.run_world({delta}, nullptr);
    round_bodies();

    local_inputs_.clear();
    for (auto& [id, player] : players_) player.frame.reset();
}

void ServerStepper::tie_predicted(Player& player) {
    std::erase_if(player.named, [](const Named& each) { return !each.actor || !each.player; });
    player.predicted.clear();
    for (const Named& each : player.named) {
        if (std::ranges::find(player.predicted, each.actor) == player.predicted.end())
            player.predicted.push_back(each.actor);
    }
    const std::vector<Ref<Actor>> spawned = std::exchange(player.spawned, {});
    if (player.controlled.empty()) return;
    for (InputState* input : player.controlled)
        input == player.controlled.front() ? input->set_predicts(player.predicted) : input->set_predicts({});
    if (player.controlled.size() + player.predicted.size() + spawned.size() == 1) return;

    std::vector<const Actor*> actors;
    actors.reserve(player.controlled.size() + player.predicted.size() + spawned.size());
    for (const InputState* input : player.controlled) actors.push_back(&input->actor);
    for (const Ref<Actor>& each : player.predicted) actors.push_back(each.get());
    for (const Ref<Actor>& each : spawned) {
        if (each) actors.push_back(each.get());
    }
    NetDriver* driver = driver_of(*player.connection);
    if (driver == nullptr) return;
    driver->predict_together(*player.connection, actors);
    for (const Actor* each : actors) {
        const InputState* input = input_around(*each);
        if (input != nullptr && remote_owner_of(*each) != player.connection.get())
            send_guess(*input, *player.connection, *driver);
    }
}

void ServerStepper::end_tick() {
    if (steps_.empty() && players_.empty()) return;
    list_controlled();
    std::erase_if(players_, [](const auto& entry) { return !entry.second.connection; });
    shared_.clear();
    for (auto& [id, player] : players_) {
        tie_predicted(player);
        if (player.controlled.empty()) continue;
        for (const Ref<Actor>& each : player.predicted) shared_.push_back(each.get());
    }
    std::ranges::sort(shared_);

    for (SmoothedState* state : bodies_) {
        const Actor* actor = actor_around(state->object);
        const bool is_shared = std::ranges::binary_search(shared_, actor);
        state->is_predicted_remotely =
            is_shared || (actor != nullptr && remote_owner_of(*actor) != nullptr && input_around(*actor) != nullptr);
    }
}

void ServerStepper::set_predicted(Actor& actor, const Connection& connection, bool is_predicted) {
    if (connection.is_local()) return;
    std::vector<Named>& named = player_of(connection).named;
    const Named entry{&actor, const_cast<Connection*>(&connection)};
    const auto found = std::ranges::find(named, entry);
    if (!is_predicted && found != named.end()) return static_cast<void>(named.erase(found));
    if (!is_predicted || found != named.end()) return;
    named.push_back(entry);
    if (InputState* input = input_around(actor)) input->ticks_unchanged = 0;
}

bool ServerStepper::is_predicted_by(const Actor& actor, const Connection& connection) const {
    if (remote_owner_of(actor) == &connection.primary() && input_around(actor) != nullptr) return true;
    const Player* player = find_player(connection);
    return player != nullptr && !player->controlled.empty() &&
           std::ranges::any_of(player->named, [&](const Named& each) { return each.actor.get() == &actor; });
}

void ServerStepper::for_each_predicted(FunctionRef<void(Actor&, Connection&)> visit) const {
    for (const auto& [id, player] : players_) {
        for (const Named& each : player.named) {
            if (each.actor && each.player) visit(*each.actor, *each.player);
        }
    }
}

Actor& ServerStepper::spawn(const Class& type, Actor& owner, FunctionRef<void(Actor&)> initialise) {
    const Connection* connection = remote_owner_of(owner);
    Player* player = connection != nullptr ? &player_of(*connection) : nullptr;
    // The key comes first, as on the client, since the actor may spawn others as it begins.
    const bool has_input = player != nullptr && player->frame && !player->frame->inputs.empty();
    const std::uint32_t key = has_input ? player->spawn_keys.next(type, owner) : 0;
    Actor& actor = owner.world()->spawn(type, &owner, initialise);
    if (player == nullptr || !actor.is_replicated()) return actor;

    if (has_predicted_state(actor)) set_predicted(actor, *owner.owning_connection(), true);
    if (NetDriver* driver = driver_of(actor); driver != nullptr && has_input) {
        player->spawned.emplace_back(actor);
        driver->spawn_predicted(*connection, actor, key);
    }
    return actor;
}

std::optional<double> ServerStepper::view_lag_of(const Connection& viewer) const {
    const Player* player = find_player(viewer);
    return player != nullptr ? player->view_lag : std::nullopt;
}

}  // namespace sheaf::detail
