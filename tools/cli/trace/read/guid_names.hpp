#pragma once

#include "read/record.hpp"

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace sheaf::trace {

/// What each connection has been told about its GUIDs, by exports, spawn data and blocks. Names are as in the file,
/// so escape them before printing.
class GuidNames {
public:
    /// Past about `max_bytes`, it forgets the GUIDs that have gone unmentioned for longest.
    explicit GuidNames(std::size_t max_bytes = SIZE_MAX) : max_bytes_(max_bytes) {}

    void learn(const Content& content);
    bool has_forgotten() const { return has_forgotten_; }

    /// Empty if it is not known.
    std::string_view class_of(std::uint32_t connection, NetGuid guid) const;
    NetGuid outer_of(std::uint32_t connection, NetGuid guid) const;
    /// The path from just inside `within`, or the whole path if it is not inside that. An outer that is not known
    /// stands as `#GUID`. Empty if nothing is known of `guid` itself.
    std::string path_of(std::uint32_t connection, NetGuid guid, NetGuid within = {}) const;

private:
    struct Entry {
        NetGuid outer;
        std::string name;  ///< Empty unless it was exported.
        std::string class_name;
        bool name_is_path = false;  ///< From an `object` record. Those are kept under connection 0.
    };
    using Entries = std::map<std::pair<std::uint32_t, NetGuid>, Entry>;

    Entry& mention(std::uint32_t connection, NetGuid guid);
    void keep(std::string& kept, std::string_view name);
    void learn_event(const Event& event);
    void learn_export(std::uint32_t connection, NetGuid guid, NetGuid outer, std::string_view name);
    void learn_bunch(const Bunch& bunch);
    void learn_object(std::uint32_t connection, NetGuid guid, std::string_view class_name, NetGuid outer);
    std::string described_path(const Entry& described, NetGuid within) const;
    const Entry* find(std::uint32_t connection, NetGuid guid) const;

    // When `recent_` is full it becomes `older_`, and what is mentioned moves back.
    Entries recent_;
    Entries older_;
    std::size_t recent_bytes_ = 0;
    std::size_t max_bytes_;
    bool has_forgotten_ = false;
};

}  // namespace sheaf::trace
