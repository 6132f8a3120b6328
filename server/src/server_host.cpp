#include "server_host.hpp"

#include "console.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/observers/state_dump.hpp>

#include <fmt/format.h>

#include <iostream>
#include <stdexcept>

namespace sheaf::detail {

ServerHost::~ServerHost() {
    try {
        end_match(std::nullopt);
    } catch (const std::exception& error) {
        engine_.log().error(fmt::format("while the match ended: {}", error.what()));
    }
    link_.finish_closing();
    roster_->log_out_all();
    for (Connection* local : game().connections()) GameAccess::log_out(game(), *local);
}

void ServerHost::tick() {
    if (!is_busy_) require_safe_point(engine_, "tick");
    const NetTime start = link_.now();
    guard([&] {
        link_.schedule_next_tick(NetTime(1 / options_.tick_rate));
        receive();
        if (state_ >= ServerState::closing) return;
        if (!must_stop_) play();
        replicate();
        if (must_stop_) return end_match(std::nullopt);
        if (state_ == ServerState::finishing) check_finish();
    });
    note_tick_time(link_.now() - start);
}

void ServerHost::wait_for_tick() {
    if (state_ == ServerState::stopped) return;
    if (!is_busy_) require_safe_point(engine_, "wait for a tick");
    const auto service = [&] { receive(); };
    // A handshake or a goodbye takes several round trips, and each would wait for a tick.
    if (state_ == ServerState::closing || roster_->joining_count() > 0)
        return guard([&] { link_.wait_for_tick(service); });

    constexpr double ample_packets_per_second = 100;
    const double arrivals = ample_packets_per_second * static_cast<double>(roster_->joined_count() + 1);
    guard([&] { link_.sleep_until_tick(NetTime(static_cast<double>(receive_capacity_) / arrivals), service); });
}

CommandAnswer ServerHost::execute(std::string_view command) {
    if (is_busy_) return run_command(*this, command);
    CommandAnswer answer;
    guard([&] { answer = run_command(*this, command); });
    return answer;
}

void ServerHost::guard(FunctionRef<void()> action) {
    if (std::exchange(is_busy_, true)) throw std::logic_error("a server cannot tick or wait from inside a tick");
    try {
        action();
    } catch (const std::exception& error) {
        is_busy_ = false;
        end_match(printable(error.what()));
        throw;
    } catch (...) {
        is_busy_ = false;
        end_match("the game threw something that is no std::exception");
        throw;
    }
    is_busy_ = false;
}

void ServerHost::receive() {
    if (state_ < ServerState::closing) {
        authority_->set_tick(tick_number_);
        link_.poll([&](const TransportEvent& event) {
            if (event.kind == TransportEvent::Kind::packet) ++received_packets_;
            roster_->handle(event);
        });
        link_.flush();
    } else if (link_.continue_closing()) {
        set_state(ServerState::stopped);
    }
}

void ServerHost::play() {
    if (state_ == ServerState::waiting && roster_->joined_count() >= options_.wait_clients) {
        set_state(ServerState::running);
    }
    const auto is_playing = [&] { return state_ == ServerState::running && !is_paused_; };
    if (is_playing()) run_due_commands();
    if (is_playing() && tick_number_ == options_.ticks) finish();

    if (is_playing()) {
        engine_.tick(Seconds(1 / options_.tick_rate));
        ++tick_number_;
    } else {
        // A travel needs no game time.
        GameAccess::finish_travel(game());
        Lifecycle::free_pending_destroy(engine_);
    }
}

void ServerHost::run_due_commands() {
    while (!commands_.empty() && commands_.begin()->first <= tick_number_) {
        const CommandAnswer answer = execute(commands_.extract(commands_.begin()).mapped());
        if (options_.answer_sink) {
            options_.answer_sink(answer.text);
        } else {
            std::cout << answer.text << std::flush;
        }
    }
}

void ServerHost::replicate() {
    roster_->before_commit();
    authority_->commit();
    if (recorder_) recorder_->write_tick(tick_number_);
    roster_->send_packets();
    roster_->after_send();
    link_.flush();
    flush_trace();
}

void ServerHost::finish() {
    if (state_ >= ServerState::finishing) return;
    authority_->ignore_calls();
    roster_->close_doors();
    set_state(ServerState::finishing);
}

void ServerHost::check_finish() {
    const std::optional<std::string> unsettled = roster_->find_unsettled();
    if (unsettled && !roster_->is_finish_overdue()) return;
    if (unsettled) {
        fail(fmt::format("{} had not acked everything {} s after the match's end", *unsettled,
                         options_.finish_timeout.count()));
    } else if (roster_->lost_while_closed()) {
        fail("not every client acked the match's end: " + *roster_->lost_while_closed());
    }
    end_match(std::nullopt);
}

void ServerHost::end_match(std::optional<std::string> failure) {
    if (state_ >= ServerState::closing) return;
    state_ = ServerState::closing;
    if (failure) failure_ = failure;
    if (recorder_) recorder_->finish();
    try {
        if (const auto problem = files_.wants_dump() ? files_.write_dump(dump()) : std::nullopt) fail(*problem);
    } catch (const std::exception& error) {
        fail(fmt::format("cannot dump the state: {}", error.what()));
    }
    files_.flush_trace();

    roster_->say_goodbye_to_all(failure ? Goodbye{GoodbyeKind::fault, "the server failed: " + *failure}
                                        : Goodbye{GoodbyeKind::ended, "the match ended"});
    link_.begin_closing();
    state_changed.emit(state_);
}

void ServerHost::fail(const std::string& failure) {
    engine_.log().error(failure);
    if (!failure_) failure_ = failure;
}

void ServerHost::set_state(ServerState state) {
    if (std::exchange(state_, state) != state) state_changed.emit(state);
}

std::string ServerHost::dump() const {
    return dump_state(engine_, *authority_, tick_number_);
}

}  // namespace sheaf::detail
