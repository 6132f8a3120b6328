#pragma once

#include <sheaf/core/object/class.hpp>

#include <span>
#include <vector>

namespace sheaf::detail {

// Checks for mistakes in a game's classes that would otherwise go unnoticed. They report to the `MistakeLog`.

/// Collects the replicated members that this thread constructs while it lives. C++ has no other way to list them.
class SlotRecorder {
public:
    struct Slot {
        const PropertySlot* slot = nullptr;
        const char* kind = "";
    };

    SlotRecorder();
    SlotRecorder(const SlotRecorder&) = delete;
    SlotRecorder& operator=(const SlotRecorder&) = delete;
    ~SlotRecorder();

    std::vector<Slot> slots;

private:
    SlotRecorder* outer_;
};

/// Reports the members that `describe` omits, given the slots that were constructed with the class's default object.
/// Returns their offsets. Those in `inherited` have been reported for a parent.
std::vector<std::ptrdiff_t> check_members_are_listed(const Object& defaults, std::span<const SlotRecorder::Slot> slots,
                                                     std::span<const std::ptrdiff_t> inherited);

/// Reports the package's replicated subsystems that no loaded class can hold and replicate, or that can have no owner.
void check_subsystems(const Package& package);

/// Reports what is for the owner or for a group in a replicated object, if its actor can have neither.
void check_audience(const Object& object);

}  // namespace sheaf::detail
