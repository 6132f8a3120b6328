#pragma once

#include "property/value_queue.hpp"

#include <sheaf/core/object/class.hpp>

#include <array>
#include <memory>
#include <vector>

namespace sheaf::detail {

/// Takes back what a client's steps write outside the predicted state. A preview or a replay would else do it again and
/// again. Only the first run of a tick may write an unpredicted property for good, as any client code may.
class UndoLog {
public:
    enum class Mode : std::uint8_t { off, first_run, rerun };

    Mode mode = Mode::off;

    /// Call it before a write to a proxy's property. Returns whether the write will be undone. Throws
    /// `std::logic_error` if it would have to be, and is to a container.
    bool add(Object& object, std::size_t property) { return mode != Mode::off && keep_value(object, property); }
    /// No object may have been freed since the writes.
    void undo_all();

private:
    struct Entry {
        Object* object = nullptr;
        const Property* property = nullptr;
        std::array<Lane, max_lanes> lanes{};
        std::unique_ptr<ValueQueue> value{};  ///< Unless it is a number.
    };

    bool keep_value(Object& object, std::size_t index);

    std::vector<Entry> entries_;
};

}  // namespace sheaf::detail
