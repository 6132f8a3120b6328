#pragma once

#include <functional>
#include <utility>

namespace sheaf {

/// Keeps one request to the `ComponentManager` in force. It may outlive the manager, and the engine.
class [[nodiscard]] RequestHandle {
public:
    RequestHandle() = default;
    explicit RequestHandle(std::function<void()> on_release) : on_release_(std::move(on_release)) {}
    RequestHandle(RequestHandle&& other) noexcept : on_release_(std::exchange(other.on_release_, nullptr)) {}
    RequestHandle& operator=(RequestHandle other) noexcept {
        on_release_.swap(other.on_release_);
        return *this;
    }
    RequestHandle(const RequestHandle&) = delete;
    ~RequestHandle() { release(); }

    /// Withdraws the request. Calling it again does nothing.
    void release() {
        if (const auto on_release = std::exchange(on_release_, nullptr)) on_release();
    }
    /// True until it is released.
    explicit operator bool() const { return on_release_ != nullptr; }

private:
    std::function<void()> on_release_;
};

}  // namespace sheaf
