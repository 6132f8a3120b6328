#pragma once

#include "save/save_table.hpp"

#include <sheaf/core/detail/function_ref.hpp>

#include <string>
#include <string_view>

namespace sheaf::detail {

// An object's values in a record: its members by name, and under names with a dot in front what the engine keeps for
// it.

enum class Members : std::uint8_t {
    saved,
    unsaved,  ///< The rest, which a reload carries too.
};

/// Appends one group. False if a member's serialisation has thrown. A saved member then has the value with which it
/// was last written or loaded, and any other is left out.
bool write_values(std::string& bytes, SaveEntry& entry, Members members, SaveTable& table);

/// Is told of a value that does not fit its member: the member's name, and why.
using MisfitSink = FunctionRef<void(const std::string&, const std::string&)>;

struct ReadOutcome {
    bool is_outdated = false;  ///< The object now differs from its record.
    bool has_migrated = false;
    bool is_withheld = false;  ///< By `Actor::remove_replicated_subobject`. The caller must see to that.
};

/// Gives the object the values that fit, and keeps the others in its entry.
ReadOutcome read_values(const SavedObject& record, SaveEntry& entry, SaveTable& table, MisfitSink misfit);

/// Assigns anew the saved members with a reference whose target has been restored. See `SaveTable`.
void resolve_waiting_references(SaveTable& table);

/// For a level's record.
inline constexpr std::string_view level_source_key = ".source";
inline constexpr std::string_view level_file_key = ".file";
inline constexpr std::string_view level_group_key = ".group";

}  // namespace sheaf::detail
