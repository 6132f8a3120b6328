#pragma once

#include <sheaf/core/detail/value_io.hpp>
#include <sheaf/core/export.hpp>

namespace sheaf::detail {

struct ValueType;

/// A writer that describes a type. It receives one element of each container and every alternative of a variant.
class SHEAF_CORE_API TypeWriter : public ValueWriter {
public:
    /// Records something that changes the next value's meaning but not its encoding, such as a duration's unit.
    virtual void qualify(std::string_view words) = 0;

protected:
    ~TypeWriter() = default;
};

/// What `signature_of` gave in Sheaf 0.1.0, whose replays hold it. It looks only into vectors and optionals, eight
/// levels deep. It must never change.
SHEAF_CORE_API std::string shallow_signature_of(const ValueType& type);

}  // namespace sheaf::detail
