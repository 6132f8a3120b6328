#pragma once

#include "values/audience.hpp"
#include "values/referrer_index.hpp"

#include <sheaf/core/object/class.hpp>
#include <sheaf/replication/detail/bunch_kinds.hpp>
#include <sheaf/replication/export.hpp>

#include <optional>
#include <span>
#include <vector>

namespace sheaf::detail {

/// What heads a channel.
enum class SpawnKind : std::uint8_t {
    spawned,    ///< A dynamic actor.
    placed,     ///< An actor of the level.
    subsystem,  ///< A world or game-instance subsystem.
    destroyed,  ///< An actor of the level that has been destroyed.
};

struct Spawn {
    SpawnKind kind = SpawnKind::spawned;
    NetGuid type;   ///< A spawned actor's archetype; else the class.
    NetGuid outer;  ///< The level, or the subsystem's owner.

    bool operator==(const Spawn&) const = default;
};

/// What a sibling bunch takes from the last open in its packet.
struct LastOpen {
    Spawn spawn;
    NetGuid actor;  ///< None while there was no open.
    Audience audience = 0;
};

/// What precedes a subobject's fields.
struct BlockHeader {
    BlockKind kind = BlockKind::update;
    NetGuid guid;
    /// Counts an actor's subobjects. An update names its subobject by this, which is short and is the same in
    /// actors that are built alike.
    std::uint64_t number = 0;
    NetGuid class_guid;  ///< These two in a create block. No outer means the actor.
    NetGuid outer;
    bool is_hidden = false;  ///< In a removal: the object lives on at the server.
    bool has_moved = false;  ///< In a create block: the server made the object elsewhere, and moved it to this outer.
};

inline constexpr unsigned subobject_number_order = 2;

struct Block : BlockHeader {
    const ClassLayout* layout = nullptr;  ///< Null for a removal, and for an empty block on a channel that is not open.
    std::size_t first_field = 0;
    std::size_t field_count = 0;
    std::size_t bits = 0;  ///< Its size on the wire.

    /// In place of `layout`, for a reader that has no classes.
    ClassPlan plan{};

    const Class* type() const { return layout != nullptr ? &layout->type : nullptr; }
};

/// As a reader gets it, the part of a bunch that connections share: spawn data, the actor's block, then its
/// subobjects', outers first. Creations and removals stand in the order in which the server made them.
struct Content {
    std::optional<Spawn> spawn;
    std::vector<Block> blocks;
    std::vector<Field> fields;
    /// In a sibling bunch, the actor of the last open.
    NetGuid sibling_of;
    std::size_t spawn_head_bits = 0;

    std::span<Field> fields_of(const Block& block) {
        return std::span(fields).subspan(block.first_field, block.field_count);
    }
    std::span<const Field> fields_of(const Block& block) const {
        return std::span(fields).subspan(block.first_field, block.field_count);
    }
    /// Whether the block is an object's entire state, so that what it omits is the default.
    bool is_whole(const Block& block) const {
        return block.kind == BlockKind::update ? spawn.has_value() : block.kind != BlockKind::remove;
    }
    void clear() {
        spawn.reset();
        blocks.clear();
        fields.clear();
        sibling_of = {};
    }
};

/// Fields have no lengths, so a reader must know each block's class. Each function gives the block its `layout` or its
/// `plan`, or returns false, which stops the read.
class ClassSource {
public:
    virtual bool identify_spawned(const Spawn& spawn, Block& actor) = 0;
    /// For a create or a bind block. `earlier` holds the blocks before this one.
    virtual bool identify_new(Block& block, const Content& earlier) = 0;
    /// For an update block, which has only its number. It gets its GUID too.
    virtual bool identify_numbered(Block& block) = 0;

protected:
    ~ClassSource() = default;
};

/// What an open starts with, ahead of the transform. A sibling's is only its actor.
SHEAF_REPLICATION_API void write_spawn_head(BitWriter& out, const Spawn& spawn, NetGuid actor, NetGuid sibling_of = {});

/// `content` comes with one block, which has the channel's actor and class if the bunch is not an open.
/// A sibling's comes with `spawn` and `sibling_of` too.
SHEAF_REPLICATION_API void read_content(BitReader& in, bool is_open, ClassSource& classes, Content& content);

/// The most blocks and fields in content whose shape is repeated.
inline constexpr std::size_t max_repeated_parts = 64;

/// Reads new values into `content`, which is that of the bunch just before. Its first block must have this bunch's
/// actor.
SHEAF_REPLICATION_API void read_repeated_content(BitReader& in, ClassSource& classes, Content& content);

}  // namespace sheaf::detail
