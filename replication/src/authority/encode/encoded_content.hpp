#pragma once

#include "authority/capture/records.hpp"
#include "authority/encode/ready_bunch.hpp"
#include "wire/bit_rope.hpp"
#include "wire/content.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

namespace sheaf::detail {

/// All that an actor's content depends on, besides the actor. Connections with equal keys share the bits.
struct ContentKey {
    Version baseline = 0;
    Roles roles = 0;
    bool audience_changed = false;
    /// The channel has sent a bunch. An open must then list removals too, since the client may have applied that one.
    bool was_sent = false;

    /// Turns the key into that of an open, if an update from its baseline could leave something out. A survivor's open
    /// may have reached the client before its added level did, and its audience is then reported as changed.
    ContentKey reopened_for(const ActorRecord& actor) const {
        ContentKey key = *this;
        const bool may_lack_level = audience_changed && actor.survives_travel && actor.is_in_added_level;
        if (baseline < actor.needs_open_before || may_lack_level) key.baseline = 0;
        return key;
    }

    /// Makes keys that give the same bits equal. For one, the actor did not change between its last two versions.
    ContentKey simplified_for(const ActorRecord& actor) const {
        ContentKey key = *this;
        if (key.baseline < actor.version) key.baseline = std::min(key.baseline, actor.previous_version);
        if (!actor.has_conditions) key.roles = 0;
        key = key.reopened_for(actor);
        if (key.baseline == 0) key.audience_changed = false;
        if (key.baseline != 0 || actor.tombstones().empty()) key.was_sent = false;
        return key;
    }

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

/// An actor's content, ready to be copied into any bunch with the same key. The `ContentEncoder` holds its bits and
/// lists.
struct EncodedContent {
    BunchPlace plain;  ///< The content as a plain bunch, less its splices.
    bool is_open = false;
    bool is_complete = false;            ///< See `BunchHeader::audience`.
    bool is_plain = false;               ///< It has only update blocks, and they need no export and no splice.
    bool is_empty = true;                ///< It has no field and no subobject's block.
    bool depends_on_audience = false;    ///< If false, every audience has the same.
    Condition condition;                 ///< Who may see all of it.
    const char* broken_limit = nullptr;  ///< The name of the limit that it exceeds, if any.

    std::size_t bit_count = 0;  ///< With its splices.

    Spawn spawn;  ///< Of an open, whose bits start with the spawn head.
    std::uint32_t spawn_head_bits = 0;
    std::uint32_t first_export = 0;
    std::uint32_t export_count = 0;
    std::uint32_t first_subobject = 0;
    std::uint32_t subobject_count = 0;

    /// For content that is sent as a reliable bunch.
    struct Large {
        std::vector<Splice> splices;  ///< Large values that its bits leave out.
        BitRope rope;                 ///< Empty until it is asked for.
    };
    mutable std::unique_ptr<Large> large;
};

}  // namespace sheaf::detail
