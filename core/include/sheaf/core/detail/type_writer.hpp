#pragma once

#include <sheaf/core/detail/value_io.hpp>

namespace sheaf::detail {

struct ValueType;

/// Describes a type in full. It is shown one element of each container and each alternative of a variant.
class TypeWriter : public ValueWriter {
public:
    /// Notes what changes the meaning of the value that follows but not its bits, such as a duration's unit.
    virtual void qualify(std::string_view words) = 0;

protected:
    ~TypeWriter() = default;
};

/// What `signature_of` gave in Sheaf 0.1.0, whose replays hold it. It looks only into vectors and optionals, eight
/// levels deep. It must never change.
std::string shallow_signature_of(const ValueType& type);

}  // namespace sheaf::detail
