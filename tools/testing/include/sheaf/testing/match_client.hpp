#pragma once

#include <sheaf/client/client.hpp>
#include <sheaf/testing/export.hpp>
#include <sheaf/testing/packet_lane.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail {
struct MatchParts;
struct MatchClientParts;
}  // namespace sheaf::detail

namespace sheaf::testing {

/// One client of a `Match`.
class SHEAF_TESTING_API MatchClient {
public:
    MatchClient(const MatchClient&) = delete;
    MatchClient& operator=(const MatchClient&) = delete;
    ~MatchClient();

    /// The real client, which lives as long as the match.
    Client& client() const;
    const std::string& name() const { return client().player_name(); }
    bool is_connected() const { return client().state() == ClientState::connected; }
    /// Why it is disconnected; empty while it is not.
    std::string reason() const;

    Engine& engine() const { return client().engine(); }
    // These five throw `std::logic_error` if the object does not exist. The message has the reason for any
    // disconnection.
    GameInstance& game() const;
    World& world() const;
    /// This player on the server.
    Connection& connection() const;
    /// One of this client's players on the server, primary or secondary.
    [[nodiscard]] Connection& connection(std::string_view player_name) const;
    /// One of this client's players on the client.
    [[nodiscard]] LocalPlayer& local_player(std::string_view player_name) const;
    /// Whether the server has a connection for this player.
    bool has_connection() const;

    /// This client's copy of one of the server's objects, or null if it has none.
    template <class T>
    T* find(const T& server_object) const {
        return cast<T>(find_copy(server_object));
    }

    /// The two directions of its link. They last as long as the match, through any `cut`.
    PacketLane& to_client() const;
    PacketLane& to_server() const;
    /// For what is sent from now on, in both directions.
    void set_link(const LinkSpec& link) { set_link(link, link); }
    void set_link(const LinkSpec& to_client, const LinkSpec& to_server);
    /// Drops all traffic. The player is away after the link time-out, and logged out after the reconnect time-out.
    void cut();
    /// Ends a cut. Once the client has noticed the loss, it returns from a new address, over the same lanes.
    void restore();
    /// Disconnects gracefully. The server receives the goodbye when it next steps.
    void leave() const { client().leave(); }

    /// In each step one tick's time passes, and this client alone ticks.
    void step(std::size_t count = 1);

    /// How its dump differs from the server's, a sentence each.
    std::vector<std::string> differences() const;
    /// A JSON record a line.
    const std::vector<std::string>& trace() const;
    /// As `Match::log`.
    const std::vector<std::string>& log() const;
    /// Whether a line of `log` holds `text`.
    bool has_logged(std::string_view text) const;

private:
    friend class Match;

    explicit MatchClient(std::unique_ptr<detail::MatchClientParts> parts);
    Object* find_copy(const Object& server_object) const;
    bool is_settled() const;
    bool is_lost() const;
    [[noreturn]] void throw_missing(std::string_view what) const;

    std::unique_ptr<detail::MatchClientParts> parts_;
};

}  // namespace sheaf::testing
