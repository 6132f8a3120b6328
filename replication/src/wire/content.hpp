#pragma once

#include "values/audience.hpp"
#include "wire/field_codec.hpp"

#include <sheaf/core/object/class.hpp>
#include <sheaf/replication/detail/bunch_kinds.hpp>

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

struct Block {
    BlockKind kind = BlockKind::update;
    NetGuid guid;
    const Class* type = nullptr;  ///< Null for a removal, and for an empty block on a channel that is not open.
    NetGuid class_guid;           ///< These two in a create block. No outer means the actor.
    NetGuid outer;
    std::size_t first_field = 0;
    std::size_t field_count = 0;
    std::size_t bits = 0;    ///< Its size on the wire. Reading sets it.
    bool is_hidden = false;  ///< In a removal: the object lives on at the server.
};

/// The part of a bunch that connections share: spawn data, the actor's block, then its subobjects', outers first.
/// Creations and removals stand in the order in which the server made them.
struct Content {
    std::optional<Spawn> spawn;
    std::vector<Block> blocks;
    std::vector<Field> fields;
    /// In a sibling bunch, the actor of the last open.
    NetGuid sibling_of;
    std::size_t spawn_head_bits = 0;  ///< Reading sets it.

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

/// Fields have no lengths, so a reader must know each block's class. Null stops the read.
class ClassSource {
public:
    virtual const Class* class_of_spawn(const Spawn& spawn) = 0;
    /// `earlier` holds the blocks before this one.
    virtual const Class* class_of_block(const Block& block, const Content& earlier) = 0;

protected:
    ~ClassSource() = default;
};

/// What an open starts with, ahead of the transform. A sibling's is only its actor.
void write_spawn_head(BitWriter& out, const Spawn& spawn, NetGuid actor, NetGuid sibling_of = {});
/// Returns the length of the spawn head, if there is one.
std::size_t write_content(BitWriter& out, const Content& content);
/// `content` comes with one block, which has the channel's actor and class if the bunch is not an open.
/// A sibling's comes with `spawn` and `sibling_of` too.
void read_content(BitReader& in, bool is_open, ClassSource& classes, Content& content);

/// The fields of an actor's own block, cut from content that has nothing else. They are all that a plain bunch holds.
inline BitView plain_fields(BitView content) {
    return content.slice(1, content.size - 2);
}
/// Writes the same fields as a repeat bunch has them: only their values.
void write_repeat_content(BitWriter& out, const Content& content);
/// Reads a plain bunch's fields and keeps their shape in `last`. For a repeat bunch it reads them by that shape.
void read_plain_content(BitReader& in, bool is_repeat, FieldShape& last, Content& content);

}  // namespace sheaf::detail
