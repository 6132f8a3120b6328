#pragma once

#include "why/question.hpp"

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::trace {

/// A match's objects, classes and players. Names are unescaped, as in the file.
class MatchIndex {
public:
    /// Call these in this order.
    void learn_from_server(const Content& content);
    void finish_server();
    void learn_from_client(const Content& content);

    /// Null if no record described it.
    [[nodiscard]] const TracedObject* find(NetGuid guid) const;
    /// Its path, or else `#GUID`.
    [[nodiscard]] std::string name_of(NetGuid guid) const;
    /// The objects with that path, GUID, end of a path, class or base class. The first of those that fits any is used.
    [[nodiscard]] std::vector<const TracedObject*> matches(std::string_view text) const;
    /// The last object to have had each path.
    [[nodiscard]] std::vector<const TracedObject*> objects() const;

    [[nodiscard]] const ClassTable& classes() const { return classes_; }
    /// The last stay under each name.
    [[nodiscard]] const std::map<std::string, TracedPlayer, std::less<>>& players() const { return players_; }
    /// Whether the client has spawned an actor of that class ahead of the server.
    [[nodiscard]] bool has_stand_ins(std::string_view class_name) const { return stand_ins_.contains(class_name); }
    /// Zero if the server's trace has the start of the match.
    [[nodiscard]] std::uint64_t began_at() const { return began_at_; }

private:
    void learn_player(const Event& record);
    void learn_object(const Event& record);
    /// The object that the record describes again after a move, if any.
    [[nodiscard]] std::optional<std::size_t> find_moved(const Event& record) const;
    /// What the latest description of the whole match has left out is gone.
    void close_description();

    ClassTable classes_;
    std::vector<TracedObject> objects_;
    std::map<std::string, std::size_t, std::less<>> by_path_;
    std::map<std::string, std::size_t, std::less<>> by_former_path_;  ///< Of objects that have moved.
    std::map<NetGuid, std::size_t> by_guid_;
    std::map<std::string, TracedPlayer, std::less<>> players_;
    std::map<std::uint32_t, std::string> primaries_;  ///< By connection.
    std::set<std::string, std::less<>> stand_ins_;
    std::uint64_t began_at_ = 0;
    std::uint64_t description_tick_ = 0;
};

}  // namespace sheaf::trace
