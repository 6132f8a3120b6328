#include "catch.hpp"
#include "child.hpp"
#include "operation/rig.hpp"
#include "operation/tcp.hpp"
#include "temp_folder.hpp"

#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/net/detail/websocket_transport.hpp>
#include <sheaf/readers/dump_reader.hpp>

#include <deque>
#include <future>

namespace websocket_test {

using namespace process;
using namespace sheaf::detail;
using namespace std::string_literals;
using operation::Tcp;

/// A listener and its clients, each with its events as lines.
struct Sockets {
    struct End {
        std::unique_ptr<Transport> transport;
        Words log{};
        bool is_polled = true;
    };

    explicit Sockets(std::size_t max_peers = 4, std::optional<std::size_t> max_per_address = std::nullopt) {
        WebSocketListener listener = listen_websocket("127.0.0.1:0", max_peers, max_per_address);
        url = listener.url;
        server.transport = std::move(listener.transport);
    }

    void serve(End& end) const {
        if (!end.is_polled) return;
        while (const std::optional<TransportEvent> event = end.transport->poll(now)) {
            const bool is_new = event->kind == TransportEvent::Kind::connected;
            end.log.push_back(is_new ? "connected"
                                     : event->reason + std::string(event->bytes.begin(), event->bytes.end()));
        }
        end.transport->flush(now);
    }
    void run_until(const std::function<bool()>& is_done) {
        for (const NetTime deadline = steady_now() + NetTime(30); !is_done(); server.transport->wait(NetTime(0.001))) {
            if (steady_now() > deadline) FAIL("the condition never came true");
            serve(server);
            for (End& client : clients) serve(client);
        }
    }
    End& connect() {
        End& client = clients.emplace_back(End{websocket_connector(url)()});
        run_until([&] { return !client.log.empty() && !server.log.empty(); });
        return client;
    }

    Tcp connect_raw() const {
        return Tcp::connect(static_cast<std::uint16_t>(std::stoi(url.substr(url.rfind(':') + 1))));
    }
    /// A client that the test writes by hand.
    Tcp upgrade(const std::string& more_headers = {}) {
        Tcp raw = connect_raw();
        raw.send("GET /any/path HTTP/1.1\r\nHost: x\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n" + more_headers +
                 "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n");
        run_until([&] { return server.log == Words{"connected"}; });
        CHECK(raw.receive("\r\n\r\n").starts_with("HTTP/1.1 101"));
        server.log.clear();
        return raw;
    }

    std::string url;
    End server;
    std::deque<End> clients;
    NetTime now{};  ///< Stands still unless a test moves it, so a slow machine misses no deadline.
};

/// A short binary frame, with a mask of zeros.
std::string frame(const std::string& payload) {
    return "\x82"s + static_cast<char>(0x80U | payload.size()) + std::string(4, '\0') + payload;
}

TEST_CASE_METHOD(Sockets, "a WebSocket message holds the items that the manual describes") {
    const Tcp raw = upgrade("Cookie: " + std::string(8000, 'c') + "\r\n");
    raw.send(frame("") + frame("\0\5\0\0hello\1\2\0\0hi"s));
    run_until([&] { return server.log.size() == 2; });
    CHECK(server.log == Words{"hello", "hi"});

    const std::vector<std::uint8_t> bytes{'y', 'o'};
    server.transport->send_packet(1, bytes);
    server.transport->send_message(1, std::span(bytes).first(1));
    server.transport->flush(now);
    CHECK(raw.receive("\0y"s + "o\0\1\0\0y"s) == "\x82\x0b\1\2\0\0yo\0\1\0\0y"s);
}

TEST_CASE_METHOD(Sockets, "a WebSocket peer that breaks the format is dropped, and others are still served") {
    const auto [bytes, cause] = GENERATE(table<std::string, std::string>({
        {frame("\2\1\0\0x"s), "malformed"},
        {frame("\0\7\0\0short"s), "malformed"},
        {frame("\0\1"s), "malformed"},
        {"\x82\xfe\x05\x61\0\0\0\0\1\x5d\5\0"s + std::string(1373, 'p'), "malformed"},
        {"\x82\xfe\x10\x05\0\0\0\0\0\1\x10\0"s + std::string(4097, 'm'), "malformed"},
        {"\x82\xff\0\0\0\x7f\0\0\0\0\0\0\0\0"s, "too large"},
        {"\x82\x01x"s, "protocol"},
    }));
    std::optional<Tcp> raw = upgrade();
    raw->send(bytes);
    // The server ends its half of the connection, and may then wait for the other half.
    std::future<std::string> rest = std::async(std::launch::async, [&] { return raw->receive(); });
    run_until([&] { return rest.wait_for(NetTime(0)) == std::future_status::ready; });
    raw.reset();
    run_until([&] { return !server.log.empty(); });
    CHECK_THAT(server.log.front(), ContainsSubstring(cause));
    CHECK(connect().log == Words{"connected"});
}

TEST_CASE_METHOD(Sockets, "a connection that is no WebSocket is answered or timed out, and never reported") {
    const Tcp page = connect_raw();
    page.send("GET / HTTP/1.1\r\nHost: x\r\n\r\n");
    const Tcp silent = connect_raw();
    connect();
    CHECK(page.receive().starts_with("HTTP/1.1 400"));
    for (int second = 0; second < 7; ++second) {
        now += NetTime(1);
        serve(server);
    }
    CHECK(silent.receive().empty());
    CHECK(server.log == Words{"connected"});
}

TEST_CASE_METHOD(Sockets, "an endless HTTP request is not read past its limit, and harms nobody") {
    std::string request = "GET / HTTP/1.1\r\n";
    if (GENERATE(false, true)) {
        request += "Transfer-Encoding: chunked\r\n\r\n0\r\nX: " + std::string(70'000, 'x') + "\r\n\r\n";
    } else {
        // Each read then ends just inside a field, where Beast's own limit starts to count again.
        request +=
            "Host: x\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";
        request += "p:" + std::string((4 - (request.size() + 1) % 4) % 4, 'p') + "\r\n";
        while (request.size() < 40'000) request += "a:\r\n";
        request += "\r\n";
    }
    const Tcp raw = connect_raw();
    [[maybe_unused]] const auto sending = std::async(std::launch::async, [&] { raw.send(request); });
    connect();
    for (int second = 0; second < 7; ++second) {
        now += NetTime(1);
        serve(server);
    }
    CHECK_FALSE(raw.receive().starts_with("HTTP/1.1 101"));
    CHECK(server.log == Words{"connected"});
}

TEST_CASE_METHOD(Sockets, "connections that say nothing keep no WebSocket client out") {
    WebSocketListener listener = listen_websocket("127.0.0.1:0", 2, 1000);
    url = listener.url;
    server.transport = std::move(listener.transport);
    std::vector<Tcp> silent;
    while (silent.size() < 50) silent.push_back(connect_raw());
    CHECK(connect().log == Words{"connected"});
}

TEST_CASE_METHOD(Sockets, "a flood from one WebSocket peer does not hold up another") {
    End& flooder = connect();
    End& other = connect();
    run_until([&] { return server.log.size() == 2; });
    server.log.clear();
    for (int count = 0; count < 10'000; ++count) flooder.transport->send_packet(server_peer, {});
    flooder.transport->flush(now);
    other.transport->send_packet(server_peer, std::vector<std::uint8_t>{'o'});
    other.transport->flush(now);
    run_until([&] { return server.log.size() == 10'001; });
    CHECK(std::ranges::find(server.log, "o") - server.log.begin() < 5000);
}

TEST_CASE("a WebSocket client that cannot be admitted is told why") {
    const bool is_full = GENERATE(false, true);
    Sockets sockets(is_full ? 1 : 4, 1);
    sockets.connect();
    Sockets::End& second = sockets.connect();
    const std::string reason = is_full ? server_full_reason : address_full_reason;
    sockets.run_until([&] { return second.log.back() == reason; });
    CHECK(sockets.server.log == Words{"connected"});
}

TEST_CASE_METHOD(Sockets, "a WebSocket peer that does not read leaves no room, and then costs bounded memory") {
    connect().is_polled = false;
    const std::vector<std::uint8_t> packet(largest_packet_limit);
    std::size_t taken = 0;
    while (server.transport->send_room(1) > 0 && taken < max_message_bytes_to_client) {
        server.transport->send_packet(1, packet);
        taken += packet.size();
        serve(server);
    }
    CHECK(server.transport->send_room(1) == 0);

    const std::vector<std::uint8_t> message(max_message_bytes_to_client);
    for (int count = 0; count < 10; ++count) server.transport->send_message(1, message);
    serve(server);
    CHECK(server.log == Words{"connected", "the other side does not read"});
}

TEST_CASE("the programs play a match over WebSocket beside UDP") {
    const support::TempFolder folder;
    ServerChild server({"--websocket", "localhost:0", "--wait-clients", "2", "--ticks", "200", "--tick-rate", "120",
                        "--dump-state", folder.path("server")});
    const std::string url = server.wait_for("websocket on ");
    CHECK(url.starts_with("ws://127.0.0.1:"));
    Child ada(CLIENT_PROGRAM, {"--connect", url, "--name", "ada", "--bot", "--dump-state", folder.path("ada")});
    ClientChild bob(server, "bob", {"--bot", "--dump-state", folder.path("bob")});
    CHECK(server.wait() == 0);
    CHECK(ada.wait() == 0);
    CHECK(bob.wait() == 0);
    for (const char* name : {"ada", "bob"}) CHECK(compare_dumps(folder.read("server"), folder.read(name)) == Words{});
}

TEST_CASE("a server listens for WebSocket on IPv6, or says that this machine has none") {
    Child server(SERVER_PROGRAM, {"--no-udp", "--websocket", "[::1]:0", "--wait-clients", "1", "--ticks", "3"});
    std::string url;
    try {
        url = server.wait_for("websocket on ");
    } catch (const std::exception&) {
        CHECK(server.wait() == 1);
        CHECK_THAT(server.err(), ContainsSubstring("'[::1]:0': the address does not belong to this machine") ||
                                     ContainsSubstring("Address family not supported"));
        return;
    }
    CHECK(url.starts_with("ws://[::1]:"));
    CHECK(Child(CLIENT_PROGRAM, {"--connect", url}).wait() == 0);
    CHECK(server.wait() == 0);
    CHECK_THAT(server.err(), ContainsSubstring("joined from [::1]:"));
    CHECK_THAT(server.out(), !ContainsSubstring("listening on"));
}

TEST_CASE("a bad WebSocket address exits 2, and one that does not work 1, with one line") {
    for (const char* address : {"7778", "::1:7778", "[::1]", "[::1]7778", "127.0.0.1:65536", "example.org:80", ""})
        operation::check_refuses(SERVER_PROGRAM, {"--websocket", address}, 2, address);
    const Sockets first;
    operation::check_refuses(SERVER_PROGRAM, {"--websocket", first.url.substr(5)}, 1, "the port is already in use");
}

TEST_CASE("a client with a bad WebSocket URL exits 2, and one without a server 1") {
    const Tcp nobody = Tcp::reserve();
    const auto [url, code, cause] = GENERATE(table<std::string, int, std::string>({
        {"wss://localhost:1", 2, "TLS is not supported"},
        {"http://localhost:1", 2, "not ws://HOST:PORT"},
        {"ws://::1:5", 2, "in brackets"},
        {"ws://localhost:0", 2, "from 1 to 65535"},
        {"ws://localhost:1/a b", 2, "not ws://HOST:PORT"},
        {"", 1, "no server answered at 127.0.0.1:"},
    }));
    Child client(CLIENT_PROGRAM, {"--connect", url.empty() ? "ws://127.0.0.1:" + std::to_string(nobody.port()) : url});
    CHECK(client.wait() == code);
    CHECK_THAT(client.err(), ContainsSubstring(cause));
}

}  // namespace websocket_test
