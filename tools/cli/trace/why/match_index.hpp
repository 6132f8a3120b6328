#pragma once

#include "read/record.hpp"

#include <sheaf/core/base/result.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::trace {

/// What the `object` records say of one object.
struct TracedObject {
    std::string path;
    std::string class_name;
    NetGuid guid;
    NetGuid outer;
    NetGuid actor;
    std::string reason;  ///< Why it does not replicate. Empty if it does.
    std::string blocker;
    std::string blocker_class;
    std::vector<std::string> properties;
    std::uint64_t first_tick = 0;
    std::optional<std::uint64_t> gone_at;
    bool is_older_than_trace = false;
};

/// What `why` was asked.
struct Question {
    const TracedObject* object = nullptr;
    std::string property;  ///< Empty for the object itself.
    std::string client;
    std::uint32_t connection = 0;
};

/// A match's objects and players, for resolving the names in a question. Names are unescaped, as in the file.
class MatchIndex {
public:
    void learn(const Event& record);

    /// An error suggests similar names. If several objects or players had the same path or name, the last is chosen.
    Result<Question> ask(std::string_view subject, const std::string& client) const;
    /// Null if no record described it.
    const TracedObject* find(NetGuid guid) const;
    /// Its path, or else `#GUID`.
    std::string name_of(NetGuid guid) const;

private:
    void learn_object(const Event& record);
    /// The object that the record describes again after a move, if any.
    std::optional<std::size_t> find_moved(const Event& record) const;
    std::vector<const TracedObject*> matches(std::string_view text) const;
    Result<Question> find_subject(std::string_view subject) const;
    Error unknown_subject(std::string_view subject) const;

    std::vector<TracedObject> objects_;
    std::map<std::string, std::size_t, std::less<>> by_path_;
    std::map<std::string, std::size_t, std::less<>> by_former_path_;  ///< Of objects that have moved.
    std::map<NetGuid, std::size_t> by_guid_;
    std::map<std::string, std::uint32_t> players_;
};

}  // namespace sheaf::trace
