#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/object/signal.hpp>

#include <cstddef>
#include <cstdint>

namespace sheaf {

class Connection;
class Object;

namespace detail {

/// Emits a pointer to the property's previous value, or null for a container.
using ChangeSignal = Signal<const void*>;

/// The base of every replicated member. In four bytes it stores how to find the member's object, and its property
/// index. A copy is not bound to any object.
class SHEAF_CORE_API PropertySlot {
public:
    static constexpr unsigned index_bits = 12;
    static constexpr std::size_t max_properties = std::size_t{1} << index_bits;

    /// `kind` is what a warning calls the member, should `describe` omit it.
    explicit PropertySlot(const char* kind);
    PropertySlot(const PropertySlot& /*other*/) {}
    PropertySlot& operator=(const PropertySlot&) = delete;
    ~PropertySlot() = default;

    /// False if the member lies too far from the start of its object.
    bool bind(Object& owner, std::size_t index);
    [[nodiscard]] bool is_bound() const { return packed_ != 0; }
    [[nodiscard]] std::size_t index() const { return static_cast<std::size_t>(packed_) % max_properties; }

protected:
    /// Call before each write. Throws if the property is frozen.
    void mark_dirty();
    /// Throws unless the member is a described property of a live object.
    ChangeSignal& change_signal() const;

    // `value` points to a copy of the exact value. Each function overwrites it if its result differs.
    void read_smoothed(void* value) const;
    void read_predicted(void* value) const;
    void read_as_seen_by(const Connection& viewer, void* value) const;
    void note_teleport();

private:
    Object* owner() const;

    /// High bits: the offset from the owner, in units of `alignof(PropertySlot)`. Low bits: the index. Zero if unbound.
    std::int32_t packed_ = 0;
};

}  // namespace detail
}  // namespace sheaf
