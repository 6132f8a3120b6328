#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/base/value.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/world/level.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail {

// A save is a set of records, one for each object, in *sections*: `game`, one for each world, and one for each player.
// `core` makes and reads the records, and its host stores them. docs/save-format.md gives their layout.

/// Increment it with any change to the records that an older version would misread.
inline constexpr std::uint32_t save_format = 1;

struct StoredRecord {
    std::uint64_t id = 0;
    std::string data;
};

/// Gives the records of one section as of the last `SaveBatch`, in any order.
using SectionReader = std::function<Result<std::vector<StoredRecord>>(const std::string& section)>;

/// What has changed since the last batch. It must be stored whole or not at all.
struct SaveBatch {
    /// A later change of one id replaces an earlier one.
    struct Change {
        std::uint64_t id = 0;
        std::size_t section = 0;  ///< An index into `sections`.
        std::size_t offset = 0;
        std::size_t size = 0;  ///< Zero erases the record, from whichever section has it.
    };

    std::vector<Change> changes;
    std::vector<std::string> sections;
    std::string bytes;
    /// `core` no longer holds these, so anything that was read of them earlier is out of date.
    std::vector<std::string> closed_sections;

    std::string_view data_of(const Change& change) const {
        return std::string_view(bytes).substr(change.offset, change.size);
    }
};

/// Restores an engine's objects as they are created, and follows what changes in them. Destroy it before the engine.
class Saves {
public:
    virtual ~Saves() = default;

    /// Call it once the game has started. Gives the level in which the save was made, or `given` for a new save.
    virtual Result<LevelDescription> first_level(const LevelDescription& given) = 0;
    /// Call it between ticks. Its cost follows what has changed, and the number of objects that have a saved field.
    virtual SaveBatch take_changes() = 0;
};

/// Takes an engine that is `Unstarted`, and starts it. An error says what is wrong with the save.
SHEAF_CORE_API Result<std::unique_ptr<Saves>> start_with_saves(Engine& engine, SectionReader read);

/// The section that a login will read. `identity` may be empty.
SHEAF_CORE_API std::string section_of_player(std::string_view identity, std::string_view player_name);

/// A record for people to read, with its class, name, outer and values. An error says how it is damaged.
SHEAF_CORE_API Result<Value> describe_record(const StoredRecord& record);

}  // namespace sheaf::detail
