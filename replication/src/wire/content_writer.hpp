#pragma once

#include "wire/content.hpp"

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/net/detail/always_inline.hpp>
#include <sheaf/net/detail/bit_writer.hpp>
#include <sheaf/replication/export.hpp>

#include <cstdint>
#include <span>

namespace sheaf::detail {

/// Writes an actor's content field by field, straight from its values. Beside it, it writes the bare values that a
/// repeat bunch holds. Fields come by rising index, the actor's first.
class SHEAF_REPLICATION_API ContentWriter {
public:
    /// The content is appended to `out`, and the bare values to `values`.
    ContentWriter(BitWriter& out, BitWriter& values, NetGuid actor) : out_(out), values_(values), actor_(actor) {}

    /// Call it first, for an open. Returns the length of the spawn head.
    std::size_t spawn(const Spawn& spawn);
    /// Ends the last block, and begins a subobject's.
    void begin_block(const BlockHeader& header);

    /// A whole block ignores `shape`.
    void number(std::size_t index, const FieldPlan& plan, const Lane* lanes, NumberShape shape);
    /// A blob or a container, whose value `write` appends to `out`.
    void serialised(std::size_t index, FunctionRef<void()> write);
    /// A struct. `write` appends the members that the patch lists.
    void members(std::size_t index, const MemberPatch& patch, FunctionRef<void()> write);

    /// Returns a key that is equal only for content of one *shape*: the same blocks and fields, and the same bits of
    /// each. It is zero, and the bare values are incomplete, for content that is not to be repeated.
    std::uint64_t finish();

private:
    /// What comes before the field's shape.
    SHEAF_ALWAYS_INLINE inline BitCode field_prefix(std::size_t index);
    void end_block();
    void add_to_key(BitCode code) { key_ = key_.then(code); }
    void give_up_key() { key_.size = BitCode::too_long; }
    void write_value(FunctionRef<void()> write);

    BitWriter& out_;
    BitWriter& values_;
    NetGuid actor_;
    /// Self-delimiting codes, so that no two shapes have the same.
    BitCode key_;
    bool is_open_ = false;

    // Of the block that is being written.
    bool is_whole_ = false;
    bool has_payload_ = true;
    std::size_t next_index_ = 0;
    std::size_t transform_end_ = 0;  ///< The fields below this index are spawn data.
};

}  // namespace sheaf::detail
