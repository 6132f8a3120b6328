#pragma once

#include <sheaf/core/object/object.hpp>

#include <array>

namespace sheaf::detail {

/// The part of an object's private state that saves and reloads use.
class SaveView {
public:
    explicit SaveView(const Object& object) : state_(object.sheaf_state_) {}

    [[nodiscard]] SaveEntry* entry() const { return state_.extras ? state_.extras->save_entry : nullptr; }
    void set_entry(SaveEntry* entry) const { state_.ensure_extras().save_entry = entry; }

    [[nodiscard]] bool reports_writes() const { return state_.reports_to_save; }
    void set_reports_writes(bool reports) const { state_.reports_to_save = reports; }

    [[nodiscard]] Origin origin() const { return state_.origin; }
    void set_origin(Origin origin) const { state_.origin = origin; }
    void set_restored(Origin origin) const {
        state_.origin = origin;
        state_.is_restored = true;
    }

    [[nodiscard]] Object* previous_sibling() const { return state_.previous; }

    /// The anchors that references to it may hold. Either may be empty.
    [[nodiscard]] std::array<AnchorPtr, 2> anchors() const {
        return {state_.anchor, state_.extras ? state_.extras->adopted_anchor : AnchorPtr()};
    }

private:
    ObjectState& state_;
};

}  // namespace sheaf::detail
