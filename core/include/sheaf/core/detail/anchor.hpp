#pragma once

#include <sheaf/core/base/net_guid.hpp>
#include <sheaf/core/export.hpp>

#include <cstdint>
#include <utility>

namespace sheaf {

class Object;

enum class RefState : std::uint8_t {
    null,      ///< Never set, or cleared.
    pending,   ///< The target exists on the server, but not on this client now.
    resolved,  ///< The target is here.
    gone,      ///< The target was destroyed.
};

namespace detail {

/// The control block that all `Ref`s to one target share. It outlives the target, and may outlive the engine.
struct Anchor {
    Object* object = nullptr;
    NetGuid guid;  ///< Set on the anchors that a client makes for GUIDs it has received.
    std::uint32_t users = 0;
    bool gone = false;
};

/// A reference-counted pointer to an anchor. An engine runs on one thread, so the count is not atomic.
class SHEAF_CORE_API AnchorPtr {
public:
    AnchorPtr() = default;
    AnchorPtr(const AnchorPtr& other) : anchor_(other.anchor_) {
        if (anchor_ != nullptr) ++anchor_->users;
    }
    AnchorPtr(AnchorPtr&& other) noexcept : anchor_(std::exchange(other.anchor_, nullptr)) {}
    AnchorPtr& operator=(AnchorPtr other) noexcept {
        std::swap(anchor_, other.anchor_);
        return *this;
    }
    ~AnchorPtr() {
        if (anchor_ != nullptr) release(anchor_);
    }

    static AnchorPtr make(Object* object, NetGuid guid = {});
    static AnchorPtr make_gone();
    /// The object's own anchor; empty for null.
    static AnchorPtr of(const Object* object);

    Anchor* get() const { return anchor_; }
    Object* object() const { return anchor_ != nullptr ? anchor_->object : nullptr; }
    RefState state() const;
    bool same_target(const AnchorPtr& other) const;

private:
    static void release(Anchor* anchor);

    Anchor* anchor_ = nullptr;
};

}  // namespace detail
}  // namespace sheaf
