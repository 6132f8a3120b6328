#include "base/raise.hpp"

#include <sheaf/core/detail/lifecycle.hpp>

#include <cassert>

namespace sheaf::detail {

AnchorPtr AnchorPtr::make(Object* object, NetGuid guid) {
    AnchorPtr pointer;
    pointer.anchor_ = new Anchor{.object = object, .guid = guid, .users = 1};
    return pointer;
}

AnchorPtr AnchorPtr::make_gone() {
    AnchorPtr pointer = make(nullptr);
    pointer.anchor_->gone = true;
    return pointer;
}

AnchorPtr AnchorPtr::of(const Object* object) {
    return object == nullptr ? AnchorPtr() : Lifecycle::anchor(*object);
}

RefState AnchorPtr::state() const {
    if (anchor_ == nullptr) return RefState::null;
    if (anchor_->object != nullptr) return RefState::resolved;
    return anchor_->gone ? RefState::gone : RefState::pending;
}

bool AnchorPtr::same_target(const AnchorPtr& other) const {
    if (state() == RefState::pending || other.state() == RefState::pending) return anchor_ == other.anchor_;
    return object() == other.object();
}

void AnchorPtr::release(Anchor* anchor) {
    assert(anchor->users > 0);
    if (--anchor->users == 0) delete anchor;
}

void throw_empty_ref(RefState state) {
    const char* why = "it is null";
    if (state == RefState::pending) why = "its target has not arrived";
    if (state == RefState::gone) why = "its target was destroyed";
    if (state == RefState::resolved) why = "its target is of another class";
    raise<std::logic_error>("cannot follow a Ref: {}", why);
}

}  // namespace sheaf::detail
