#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/base/value.hpp>
#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/detail/property.hpp>
#include <sheaf/net/detail/bit_view.hpp>
#include <sheaf/net/detail/bit_writer.hpp>

#include <cstdint>
#include <string>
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
};

using ValueSource = FunctionRef<void(ValueWriter&)>;
using ValueTarget = FunctionRef<void(ValueReader&)>;
/// It is not called for null or gone references.
using GuidOfTarget = FunctionRef<NetGuid(const AnchorPtr&)>;
/// It is not called for zero or `gone_guid`.
using TargetOfGuid = FunctionRef<AnchorPtr(NetGuid)>;

/// Serialises values. It keeps its buffers, so each result is valid only until the next.
class BlobEncoder {
public:
    const Blob& encode(ValueSource source, GuidOfTarget guid_of_target);
    const Blob& encode(const ValueType& type, const void* value, GuidOfTarget guid_of_target);

private:
    BitWriter bits_;
    Blob blob_;
};

/// Lets `target` read the blob. It is an error unless `target` reads exactly all of it.
Result<> decode_blob(const Blob& blob, TargetOfGuid target_of_guid, ValueTarget target);
Result<> decode_blob(const Blob& blob, TargetOfGuid target_of_guid, const ValueType& type, void* value);

/// The same for a blob that was encoded here or has been decoded before, and so is known to be good.
inline void decode_known_blob(const Blob& blob, TargetOfGuid target_of_guid, ValueTarget target) {
    static_cast<void>(decode_blob(blob, target_of_guid, target));
}

/// For a person to read. References appear as their GUIDs.
Value blob_to_value(const Blob& blob, const ValueType& type);

}  // namespace sheaf::detail
