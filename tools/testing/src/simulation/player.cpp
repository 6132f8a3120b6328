#include "simulation/player.hpp"

#include "simulation/schema.hpp"
#include "simulation/term_reader.hpp"

#include <sheaf/core/detail/request.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/smoothing/smoothing.hpp>
#include <sheaf/core/world/game_instance.hpp>

#include <algorithm>
#include <span>
#include <stdexcept>
#include <utility>

namespace sheaf::detail::simulation {
namespace {

/// Enough for a goodbye to cross the worst link.
constexpr std::size_t ticks_after_leaving = 300;

/// It stands in until an actor has been destroyed, since the server reads both as gone.
constexpr NetGuid never_assigned = NetGuid::make(std::uint64_t{1} << 30U, false);

/// The answer to a drawn request is of no interest.
class IgnoredAnswer final : public RequestState {
public:
    void set_answer(void* /*answer*/) override {}
    void set_error(const std::string& /*error*/) override {}

private:
    void run(Callback& /*callback*/) override {}
};

const Rpc& rpc_of_step(const ScriptStep& step, const Class& type) {
    const bool is_input = step.kind == ScriptStep::Kind::input;
    for (const Rpc& rpc : type.info().rpcs) {
        if (rpc.name == step.name && rpc.kind == RpcKind::server && carries_input(type, rpc) == is_input) return rpc;
    }
    throw std::invalid_argument(type.class_name() + (is_input ? " has no input" : " has no server RPC or request") +
                                " named " + step.name);
}

/// `#12 arena/courtyard/Door_7: is_open is true on the server, ...` gives `Door_7: is_open`.
std::string subject_of_difference(const std::string& difference) {
    const std::string subject = difference.substr(0, difference.find(" is "));
    return subject.substr(subject.rfind('/') + 1);
}

}  // namespace

Player::Player(testing::MatchClient& client, bool is_bot, const LinkSpec& link, SideWatch& watch, Outcome& outcome)
    : client_(client), is_bot_(is_bot), link_(link), watch_(watch), outcome_(outcome) {
    set_observer(client.engine(), &watch);
}

bool Player::is_at_rest() const {
    return is_gone() ? !client_.has_connection()
                     : client_.has_connection() && !has_dead_link_ && client_.client().is_settled();
}

void Player::tick() {
    if (ticks_since_gone_ > ticks_after_leaving) return;
    watch_.run([&] {
        press_held_input();
        client_.client().tick();
        rethrow_reported(client_.engine());
    });
    note_changes();
}

void Player::note_changes() {
    if (client_.is_connected() && !std::exchange(has_joined_, true)) ++outcome_[Activity::joins];
    if (!is_gone()) {
        const GameInstance* game = client_.client().game();
        const bool is_reconnecting = game != nullptr && game->is_reconnecting();
        if (!std::exchange(is_reconnecting_, is_reconnecting) || is_reconnecting) return;
        ++outcome_[Activity::reconnects];
        has_dead_link_ = is_cut_;
        return;
    }
    if (ticks_since_gone_++ > 0) return;
    const Disconnection& end = *client_.client().disconnection();
    if (has_joined_) ++outcome_[Activity::leaves];
    if (end.cause == DisconnectCause::refused && !has_joined_) {
        outcome_.refusal = end.reason;
    } else if (client_.engine().failure() ||
               (!has_dead_link_ && (end.cause == DisconnectCause::fault || end.cause == DisconnectCause::refused))) {
        watch_.report(FailureKind::error, end.reason, "the match ended: " + end.reason);
    }
}

void Player::leave() {
    watch_.run([&] { client_.leave(); });
}

void Player::cut() {
    client_.cut();
    is_cut_ = has_dead_link_ = true;
}

void Player::restore() {
    client_.restore();
    is_cut_ = false;
}

void Player::set_catching_up(bool is_catching_up) {
    restore();
    client_.to_client().drop_next(0);
    client_.to_server().drop_next(0);
    client_.set_link(is_catching_up ? LinkSpec() : link_);
    client_.client().set_paused(is_catching_up);
}

void Player::compare_with_server() {
    if (!client_.is_connected()) return;
    ++outcome_[Activity::comparisons];
    const std::vector<std::string> differences = client_.differences();
    if (differences.empty()) return;
    watch_.report(FailureKind::difference, subject_of_difference(differences.front()),
                  "the state differs from the server's: " + differences.front());
}

bool Player::act(const ScriptStep& step, const ObjectNames& names, NetGuid destroyed) {
    Object* target = names.find(step.target);
    if (target == nullptr) return false;
    const Rpc& rpc = rpc_of_step(step, target->type());
    const bool is_input = step.kind == ScriptStep::Kind::input;

    const auto resolve = [&](const Term& term) -> std::optional<AnchorPtr> {
        if (term.kind == Term::Kind::object) return names.refer_to(term.content);
        return AnchorPtr::make(nullptr, destroyed ? destroyed : never_assigned);
    };
    TermReader reader(is_input ? std::span(step.arguments.items) : std::span(&step.arguments, 1), client_.engine(),
                      resolve);
    const auto read = [&](const ValueType& type, void* value) {
        type.read(reader, value);
        if (!reader.problem().empty()) throw std::invalid_argument(reader.problem());
        return !reader.lacks_object();
    };

    if (is_input) {
        const InputStep& described = *target->type().info().input;
        std::shared_ptr<void> input = described.make(nullptr);
        if (!read(*described.value_type, input.get())) return false;
        hold_input(static_cast<Actor&>(*target), std::move(input));
        return true;
    }
    rpc.type->with_temporary([&](void* arguments) {
        if (!read(*rpc.type, arguments)) return;
        ++outcome_[Activity::calls];
        watch_.run([&] {
            if (rpc.request != nullptr)
                dispatch_request(*target, *rpc.method, arguments, std::make_shared<IgnoredAnswer>());
            else
                dispatch_call(*target, *rpc.method, arguments, nullptr);
        });
    });
    return !reader.lacks_object();
}

void Player::hold_input(Actor& actor, std::shared_ptr<void> input) {
    // A validator guards only the server. What a forged input does to its sender's own prediction is no bug.
    client_.engine().smoothing().set_predicting(false);
    steered_ = actor;
    input_ = std::move(input);
    ++outcome_[Activity::inputs];
}

void Player::press_held_input() {
    if (!steered_ || !steered_->is_playing()) return;
    const InputStep& described = *steered_->type().info().input;
    // A press outranks the input that the game's own code sets on each tick.
    press_input(*steered_, *described.type, [type = described.value_type, held = input_](void* input) {
        copy_value([&](ValueWriter& out) { type->write(out, held.get()); },
                   [&](ValueReader& in) { type->read(in, input); });
    });
}

}  // namespace sheaf::detail::simulation
