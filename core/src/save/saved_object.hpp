#pragma once

#include "save/saved_value.hpp"

#include <sheaf/core/base/net_guid.hpp>
#include <sheaf/core/detail/object_state.hpp>
#include <sheaf/core/detail/saves.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail {

/// What a record says of an object, apart from its values.
struct RecordHead {
    std::uint64_t outer = 0;  ///< Zero for the root of a section.
    std::uint64_t order = 0;  ///< Among its siblings.
    Origin origin = Origin::gameplay;
    bool is_destroyed = false;  ///< A placed actor or a default subobject, which must not come back.
    std::string_view class_name{};
    std::string_view name{};  ///< Its stable name, if it has one.
};

void write_record_head(std::string& bytes, const RecordHead& head);

/// Tells whether a record has changed, within one process.
inline std::size_t hash_of_record(std::string_view bytes) {
    return std::hash<std::string_view>()(bytes);
}

/// An object that is not in play, with all inside it.
struct SavedObject {
    std::uint64_t id = 0;
    std::uint64_t order = 0;
    Origin origin = Origin::gameplay;
    bool is_destroyed = false;
    bool is_stored = true;  ///< The save has a record for it.
    std::string class_name{};
    std::string name{};
    std::string values{};  ///< An encoded group.
    std::vector<SavedObject> inners{};

    /// What only a reload carries.
    struct Carried {
        NetGuid guid{};
        std::string values{};  ///< Those that are not saved.
        bool had_entry = false;
        bool had_player = false;
    };
    std::optional<Carried> carried{};
    /// It was out of play before the reload, and stays so.
    bool stays_waiting = false;

    [[nodiscard]] RecordHead head(std::uint64_t outer) const {
        return {outer, order, origin, is_destroyed, class_name, name};
    }
};

/// Puts siblings into the order in which they were created.
void sort_siblings(std::vector<SavedObject>& siblings);

/// Checks a section's records, and gives its roots.
Result<std::vector<SavedObject>> read_section(std::vector<StoredRecord> records);

/// For bytes that `read_section` has checked, or that were just written.
SavedValue decode_values(std::string_view values);

}  // namespace sheaf::detail
