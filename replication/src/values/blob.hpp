#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/base/value.hpp>
#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/detail/property.hpp>
#include <sheaf/core/detail/table_data.hpp>
#include <sheaf/net/detail/bit_view.hpp>
#include <sheaf/net/detail/bit_writer.hpp>
#include <sheaf/replication/export.hpp>
#include <sheaf/replication/limits.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// In `Blob::references`, a target that was destroyed.
inline constexpr NetGuid gone_guid{~std::uint64_t{0}};

/// A serialised value. Its references stand beside its bits, so that they can be found and changed without decoding.
struct Blob {
    BitString bits;
    std::vector<NetGuid> references;

    bool operator==(const Blob&) const = default;
    std::size_t bytes() const { return bits.size() / 8 + references.size() * 4; }
    /// A copy in which each reference to one of the sorted `targets` is `replacement`.
    Blob with_targets_replaced(std::span<const NetGuid> targets, NetGuid replacement) const;
};

/// How much of a blob one of a struct's members takes.
struct MemberSize {
    std::uint32_t bits = 0;
    std::uint32_t references = 0;

    bool operator==(const MemberSize&) const = default;
};

/// A struct with more members is cut into this many, of which the last holds the rest.
inline constexpr std::size_t max_members = 256;

using ValueSource = FunctionRef<void(ValueWriter&)>;
using ValueTarget = FunctionRef<void(ValueReader&)>;
/// It is not called for null or gone references.
using GuidOfTarget = FunctionRef<NetGuid(const AnchorPtr&)>;
/// It is not called for zero or `gone_guid`.
using TargetOfGuid = FunctionRef<AnchorPtr(NetGuid)>;

/// Serialises values. It keeps its buffers, so each result is valid only until the next.
class SHEAF_REPLICATION_API BlobEncoder {
public:
    const Blob& encode(ValueSource source, GuidOfTarget guid_of_target, InnerFormats formats = {});
    const Blob& encode(const ValueType& type, const void* value, GuidOfTarget guid_of_target,
                       InnerFormats formats = {});
    /// The last result, cut into members. Those of nested structs count as its own; a list or an optional is one.
    std::span<const MemberSize> members() const { return members_; }

private:
    BitWriter bits_;
    Blob blob_;
    std::vector<MemberSize> members_;
};

/// The base of the readers of untrusted values. It bounds their integers, their memory and their depth.
class BoundedReader : public ValueReader {
public:
    void open(Group /*group*/) final {
        check(++depth_ <= limits::value_depth, "it is nested deeper than limits::value_depth");
    }
    void close() final { --depth_; }

protected:
    explicit BoundedReader(std::size_t input_bytes)
        : memory_left_(limits::decoded_bytes + limits::decoded_bytes_per_byte * input_bytes) {}
    ~BoundedReader() = default;

    bool check(bool condition, std::string_view reason) {
        if (!condition) fail(reason);
        return condition;
    }
    // These two give their first argument, or fail and give zero.
    template <class Integer>
    Integer within_bits(Integer value, unsigned bits) {
        const Integer above = value >> (bits - 1);
        const bool fits = std::is_signed_v<Integer> ? above == 0 || above == ~Integer{0} : std::cmp_less(above, 2);
        return check(fits, "an integer is too large for its type") ? value : 0;
    }
    std::size_t within_memory(std::uint64_t count, std::size_t element_bytes) {
        // Even an empty element costs time.
        const std::size_t each = std::max(element_bytes, sizeof(void*));
        if (!check(count <= memory_left_ / each, "its lists take more memory than limits::decoded_bytes allows"))
            return 0;
        memory_left_ -= count * each;
        return static_cast<std::size_t>(count);
    }

private:
    std::size_t memory_left_;
    std::size_t depth_ = 0;
};

/// Lets `target` read the blob. It is an error unless `target` reads exactly all of it. Rows are those of `engine`'s
/// tables.
SHEAF_REPLICATION_API Result<> decode_blob(const Blob& blob, TargetOfGuid target_of_guid, ValueTarget target,
                                           InnerFormats formats = {}, const Engine* engine = nullptr);
SHEAF_REPLICATION_API Result<> decode_blob(const Blob& blob, TargetOfGuid target_of_guid, const ValueType& type,
                                           void* value, InnerFormats formats = {}, const Engine* engine = nullptr);

/// The same for a blob that was encoded here or has been decoded before, and so is known to be good.
inline void decode_known_blob(const Blob& blob, TargetOfGuid target_of_guid, ValueTarget target, InnerFormats formats,
                              const Engine& engine) {
    static_cast<void>(decode_blob(blob, target_of_guid, target, formats, &engine));
}

/// For a person to read. References appear as their GUIDs.
SHEAF_REPLICATION_API Value blob_to_value(const Blob& blob, const ValueType& type, InnerFormats formats,
                                          const Engine& engine);

}  // namespace sheaf::detail
