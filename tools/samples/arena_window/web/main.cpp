// The arena in a browser. The page's address names the server and the player: `?server=ws://HOST:PORT&name=ada`.

#include "game/match_session.hpp"
#include "module.hpp"
#include "web/canvas.hpp"
#include "web/page_input.hpp"

#include <emscripten/bind.h>

namespace arena::play {
namespace {

using emscripten::val;

/// A hidden page gets no frames, and its timers are slowed down, yet it must keep answering the server. A worker's
/// timer keeps its pace.
constexpr const char* ticking_worker = "data:text/javascript,setInterval(() => postMessage(0), 100)";

val element(const char* id) {
    return val::global("document").call<val>("getElementById", val(id));
}

void show_status(const std::string& text) {
    element("status").set("textContent", sheaf::printable(text));
}

/// Empty if the page's address has none of that name.
std::string query_parameter(const char* name) {
    const val value =
        val::global("URLSearchParams").new_(val::global("location")["search"]).call<val>("get", val(name));
    return value.isNull() ? std::string() : value.as<std::string>();
}

class Page {
public:
    explicit Page(sheaf::ClientOptions options) : client_(std::move(options)) {}

    /// It still ticks once the match is over, since that delivers the goodbye.
    void show_frame() try {
        const double now = emscripten_get_now();
        const sheaf::Seconds delta((now - std::exchange(last_frame_ms_, now)) / 1000);
        if (input_.wants_to_leave()) client_.leave();
        canvas_.paint(session_.frame(input_.take(), delta));
        show_if_new(status());
    } catch (const std::exception& error) {
        show_if_new(error.what());
    }

    void on_worker_message(const val& /*event*/) {
        if (val::global("document")["hidden"].as<bool>()) show_frame();
    }

private:
    void show_if_new(const std::string& text) {
        if (text != std::exchange(shown_status_, text)) show_status(text);
    }

    std::string status() const {
        if (client_.disconnection()) return "Disconnected: " + client_.disconnection()->reason;
        return client_.state() == sheaf::ClientState::connected ? "Playing as " + client_.player_name() : "Connecting";
    }

    sheaf::Client client_;
    MatchSession session_{client_};
    Canvas canvas_{element("arena")};
    PageInput input_{element("arena")};
    double last_frame_ms_ = emscripten_get_now();
    std::string shown_status_;
};

void start() {
    const std::string server = query_parameter("server");
    if (server.empty()) throw std::invalid_argument("Add ?server=ws://HOST:PORT to this page's address");
    // It lives as long as the page.
    auto* const page =
        new Page({.modules = {arena_module()}, .player_name = query_parameter("name"), .websocket_url = server});
    // An object with `handleEvent` can be an event listener.
    emscripten::class_<Page>("Page").function("handleEvent", &Page::on_worker_message);
    val::global("Worker")
        .new_(val(ticking_worker))
        .call<void>("addEventListener", val("message"), val(page, emscripten::allow_raw_pointers()));
    emscripten_request_animation_frame_loop(
        [](double /*time*/, void* self) {
            static_cast<Page*>(self)->show_frame();
            return true;
        },
        page);
}

}  // namespace
}  // namespace arena::play

int main() {
    try {
        arena::play::start();
    } catch (const std::exception& error) {
        arena::play::show_status(error.what());
    }
}
