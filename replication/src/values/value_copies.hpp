#pragma once

#include "values/blob.hpp"
#include "wire/field_codec.hpp"

#include <sheaf/core/base/result.hpp>
#include <sheaf/replication/export.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

namespace sheaf::detail {

/// Counts the commits that changed anything, from 1. As a baseline, 0 means that the client may hold nothing.
using Version = std::uint32_t;

struct ElementCopy {
    std::int64_t order = 0;
    Blob value;
};

struct ContainerCopy {
    struct Edit {
        Version version = 0;
        std::uint64_t id = 0;
    };

    std::map<std::uint64_t, ElementCopy> elements;
    /// The authority's recent edits, oldest first. One whose element is missing is a tombstone.
    std::vector<Edit> edits;
    /// The edits up to this version have been dropped, so an older baseline needs the whole container.
    Version forgotten_through = 0;
    /// On a proxy: the edits since it last compared its size with the live container's.
    std::size_t edits_since_count = 0;

    /// The elements' orders, sorted. It is made when it is asked for, and whoever adds, moves or removes one must drop
    /// it.
    using Orders = std::shared_ptr<const std::vector<std::int64_t>>;
    mutable Orders cached_orders;
    [[nodiscard]] const Orders& orders() const;

    /// What brings a copy from that version up to date, each by rising id. From zero, all elements are set.
    using SetElements = std::vector<std::pair<std::uint64_t, const ElementCopy*>>;
    SHEAF_REPLICATION_API void list_edits(Version baseline, std::vector<std::uint64_t>& removed,
                                          SetElements& set) const;
};

/// A struct's blob, and where its members lie in it.
struct SHEAF_REPLICATION_API StructCopy : Blob {
    struct Member {
        MemberSize size;
        Version changed_at = 0;  ///< On the authority.
    };
    /// One member's share of the blob.
    struct Slice {
        BitView bits;
        std::span<const NetGuid> references;

        bool operator==(const Slice& other) const {
            return bits == other.bits && std::ranges::equal(references, other.references);
        }
    };
    /// Walks a blob's members from the first on.
    class Cursor {
    public:
        explicit Cursor(const Blob& blob) : rest_{blob.bits.view(), blob.references} {}
        Slice take(MemberSize size);

    private:
        Slice rest_;
    };

    std::vector<Member> members;
    /// On the authority: the last version in which the number of members changed, as it may if the struct has a
    /// variant or serialises by a condition.
    Version recounted_at = 0;

    /// Stamps the members that differ with `version`.
    void assign(const Blob& value, std::span<const MemberSize> sizes, Version version);
};

/// Cuts patches out of structs, and applies them. It keeps its buffers, so each result is valid only until the next.
class SHEAF_REPLICATION_API StructPatcher {
public:
    /// Chooses the members that a client needs whose copy is as of `baseline`. From zero, those that are not default.
    void cut(const StructCopy& value, const StructCopy& defaults, Version baseline);
    const MemberPatch& patch() const { return patch_; }

    /// An error if the patch does not fit what it is applied to.
    Result<> apply(const MemberPatch& patch, const Blob& sent, const StructCopy& held, const StructCopy& defaults);
    std::span<const MemberSize> sizes() const { return sizes_; }

    /// The chosen members after `cut`, and the whole struct after `apply`.
    const Blob& blob() const { return blob_; }

private:
    void clear();
    void append(const StructCopy::Slice& member);

    MemberPatch patch_;
    std::vector<MemberSize> sizes_;
    BitWriter bits_;
    Blob blob_;
};

}  // namespace sheaf::detail
