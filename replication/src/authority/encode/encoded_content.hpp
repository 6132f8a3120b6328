#pragma once

#include "authority/capture/records.hpp"
#include "wire/content.hpp"

#include <array>
#include <memory>
#include <vector>

namespace sheaf::detail {

/// All that an actor's content depends on, besides the actor. Connections with equal keys share the bits.
struct ContentKey {
    Version baseline = 0;
    Audience audience = 0;
    bool audience_changed = false;
    /// The channel has sent a bunch. An open must then list removals too, since the client may have applied that one.
    bool was_sent = false;

    bool operator==(const ContentKey&) const = default;
};

/// A name that a client must have to read some content.
struct NeededExport {
    const Export* entry = nullptr;
    /// The object is only referred to, so a client that may not see it must not get its path.
    bool is_reference = false;
    /// It is sent even if acked, since the client may have removed the object and forgotten its name.
    bool is_repeated = false;
};

/// A whole plain bunch, if it fits into one word.
struct ShortUpdate {
    static constexpr BitCode too_long{.size = 65};

    std::uint64_t shape = 0;  ///< Its `FieldShape::key_of`, or zero.
    /// As `BunchForm::plain`, and as `BunchForm::repeat`.
    std::array<BitCode, 2> forms{too_long, too_long};

    bool repeats(std::uint64_t last_shape) const { return shape != 0 && shape == last_shape; }
};

/// An actor's content, ready to be copied into any bunch with the same key. The `ContentCache` holds its bits and
/// lists.
struct EncodedContent {
    const ActorRecord* actor = nullptr;
    ContentKey key;
    ShortUpdate short_update;
    std::uint32_t next_for_actor = 0;

    bool is_open = false;
    bool is_complete = false;               ///< See `BunchHeader::audience`.
    bool is_plain = false;                  ///< It has only fields of the actor itself, and they need no export.
    AudienceSet audiences = all_audiences;  ///< Those who may see all of it.
    const char* broken_limit = nullptr;     ///< The name of the limit that it exceeds, if any.

    std::size_t first_bit = 0;
    std::size_t bit_count = 0;   ///< With its splices.
    std::size_t value_bits = 0;  ///< If it has a shape, its bare values follow its bits.
    Spawn spawn;                 ///< Of an open, whose bits start with the spawn head.
    std::size_t spawn_head_bits = 0;
    std::size_t first_export = 0;
    std::size_t export_count = 0;
    std::size_t first_subobject = 0;
    std::size_t subobject_count = 0;

    /// Large values that its bits leave out. Such content is too large for a packet, and is sent as a rope.
    std::vector<Splice> splices;
    mutable std::unique_ptr<BitRope> rope;
};

}  // namespace sheaf::detail
