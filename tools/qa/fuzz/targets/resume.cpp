// The two transports that let a client return. Each piece of an input is a byte for a `Turn`, a byte for how many steps
// follow it, and the message that it may need.

#include "pieces.hpp"
#include "resume/resume_message.hpp"
#include "target.hpp"

#include <sheaf/testing/detail/memory_network.hpp>

namespace sheaf::fuzz {
namespace {

enum class Turn : std::uint8_t { cut, talk, kick, leave, as_client, as_server, as_stranger };
constexpr std::uint8_t turn_kinds = 7;

constexpr detail::ResumeTimeouts resume_times{detail::NetTime(1), detail::NetTime(3)};
constexpr detail::NetTime resume_step{0.125};
constexpr std::size_t most_steps = 40;
/// The client's first connection, whose peer id it keeps across resumes.
constexpr detail::PeerId returner = 1;

/// What the user of one transport sees of the other. Each says the numbers from 0 up.
struct Talker {
    void note(const detail::PresenceChange& change) {
        require(!has_ended && change.is_away != is_away, "a peer's presence did not alternate");
        is_away = change.is_away;
    }
    void note(const detail::TransportEvent& event) {
        using Kind = detail::TransportEvent::Kind;
        require(!has_ended, "an event came after a peer's last");
        if (event.kind == Kind::message && text_of(event.bytes) != std::to_string(heard++)) has_misheard = true;
        has_ended = event.kind == Kind::disconnected;
        require_plain_text(event.reason);
    }
    void say(detail::Transport& transport) { transport.send_message(returner, bytes_of(std::to_string(said++))); }

    int said = 0;
    int heard = 0;
    bool has_misheard = false;
    bool is_away = false;
    bool has_ended = false;
};

class ReturnRig {
public:
    ReturnRig() {
        std::unique_ptr<detail::Transport> listener = network_.listen();
        listener_ = listener.get();
        resume_server_ =
            resume_server(std::move(listener), resume_times, [this](const auto& change) { server_.note(change); });
        resume_client_ = detail::resume_client(
            dial(), [this] { return dial(); }, [this](const auto& change) { client_.note(change); });
        step(1);
        resume_server_->issue_ticket(returner);
    }

    void play(Turn turn, std::span<const std::uint8_t> message) {
        is_forged_ = is_forged_ || turn == Turn::as_client || turn == Turn::as_server;
        switch (turn) {
            case Turn::cut: return network_.cut(link_);
            case Turn::talk: server_.say(*resume_server_); return client_.say(*resume_client_);
            case Turn::kick: return resume_server_->disconnect(returner);
            case Turn::leave: return resume_client_->disconnect(returner);
            case Turn::as_client: return dialled_->send_message(returner, message);
            case Turn::as_server: return listener_->send_message(static_cast<detail::PeerId>(link_ + 1), message);
            case Turn::as_stranger: return strangers_.emplace_back(network_.connect())->send_message(returner, message);
        }
    }

    void step(std::size_t count) {
        for (; count > 0; --count) {
            now_ += resume_step;
            while (const std::optional<detail::TransportEvent> event = resume_client_->poll(now_)) client_.note(*event);
            while (const std::optional<detail::TransportEvent> event = resume_server_->poll(now_)) {
                if (event->peer == returner) server_.note(*event);
            }
        }
    }

    /// Returns whether the two still agree.
    bool finish() {
        for (const std::unique_ptr<detail::Transport>& stranger : strangers_) {
            while (const std::optional<detail::TransportEvent> event = stranger->poll(now_)) {
                if (event->kind != detail::TransportEvent::Kind::message) continue;
                const std::optional<detail::ResumeMessage> note = detail::read_resume_message(event->bytes);
                require(note && note->is_final(), "a stranger was told more than no");
            }
        }
        const bool has_misheard = server_.has_misheard || client_.has_misheard;
        // A client that was kicked while away receives only the last message.
        require(is_forged_ || !server_.has_misheard, "the client's messages did not come once each and in order");
        return !has_misheard && !server_.has_ended && !client_.has_ended;
    }

private:
    std::unique_ptr<detail::Transport> dial() {
        link_ = network_.client_count();
        std::unique_ptr<detail::Transport> link = network_.connect();
        dialled_ = link.get();
        return link;
    }

    detail::MemoryNetwork network_;
    detail::NetTime now_{};
    Talker server_;
    Talker client_;
    bool is_forged_ = false;
    std::size_t link_ = 0;
    detail::Transport* listener_ = nullptr;
    detail::Transport* dialled_ = nullptr;
    std::unique_ptr<detail::ResumableListener> resume_server_;
    std::unique_ptr<detail::Transport> resume_client_;
    std::vector<std::unique_ptr<detail::Transport>> strangers_;
};

bool run_resume(std::string_view input) {
    ReturnRig rig;
    for (std::string_view piece : split(input)) {
        const auto turn = static_cast<Turn>(take_byte(piece) % turn_kinds);
        const std::size_t steps = take_byte(piece) % most_steps;
        rig.play(turn, bytes_of(piece.substr(0, detail::max_message_bytes_to_server)));
        rig.step(steps);
    }
    rig.step(2);
    return rig.finish();
}

Inputs resume_seeds() {
    using Kind = detail::ResumeMessage::Kind;
    const auto turn = [](Turn kind, std::size_t steps) {
        return as_byte(static_cast<std::uint8_t>(kind)) + as_byte(steps);
    };
    const auto note = [](Kind kind, std::size_t bytes) {
        return as_byte(detail::resume_marker) + as_byte(static_cast<std::uint8_t>(kind)) + std::string(bytes, '\0');
    };
    return {join({turn(Turn::talk, 2), turn(Turn::cut, 0), turn(Turn::talk, 20), turn(Turn::talk, 1)}),
            join({turn(Turn::as_stranger, 2) + note(Kind::request, 36), turn(Turn::talk, 1)}),
            join({turn(Turn::talk, 0), turn(Turn::as_client, 0) + note(Kind::ping, 8), turn(Turn::cut, 20)}),
            join({turn(Turn::as_server, 1) + note(Kind::ack, 8), turn(Turn::cut, 9), turn(Turn::talk, 9)})};
}

}  // namespace

Target resume_target() {
    return {"resume", Syntax::bits, run_resume, resume_seeds};
}

}  // namespace sheaf::fuzz
