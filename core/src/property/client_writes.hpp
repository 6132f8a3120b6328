#pragma once

#include <sheaf/core/base/time.hpp>
#include <sheaf/core/base/value.hpp>
#include <sheaf/core/object/object.hpp>

#include <map>
#include <set>
#include <string>
#include <utility>

namespace sheaf::detail {

/// Finds a client's writes to replicated properties that the server leaves standing. A write that the server soon
/// overwrites or confirms, as after a call, is no mistake.
class ClientWrites {
public:
    /// Call it before the write.
    void note_write(const Object& object, std::size_t property);
    void note_received(const Object& object, std::size_t property);
    /// Reports the writes that have stood for too long.
    void check(const Engine& engine);

private:
    struct Write {
        AnchorPtr object;
        Value before;
        Seconds time{0};
    };

    /// By the object's serial and the property.
    std::map<std::pair<std::uint64_t, std::size_t>, Write> writes_;
    /// The same by the class's serial.
    std::set<std::pair<std::uint64_t, std::size_t>> reported_;
    bool has_written_ = false;  ///< Until then, a received value costs no call to the driver.
};

}  // namespace sheaf::detail
