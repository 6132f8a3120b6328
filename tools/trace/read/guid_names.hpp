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
    void learn(const Content& content);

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
    };

    void learn_bunch(const Bunch& bunch);
    void learn_object(std::uint32_t connection, NetGuid guid, std::string_view class_name, NetGuid outer);
    const Entry* find(std::uint32_t connection, NetGuid guid) const;

    std::map<std::pair<std::uint32_t, NetGuid>, Entry> entries_;
};

}  // namespace sheaf::trace
