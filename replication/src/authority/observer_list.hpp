#pragma once

#include "wire/bunch_codec.hpp"

#include <sheaf/replication/limits.hpp>

#include <array>
#include <cstdint>
#include <optional>

namespace sheaf::detail {

/// A connection's index in the authority's table.
using LinkIndex = std::uint32_t;

/// A channel, seen from its actor.
struct Observer {
    static constexpr unsigned link_bits = 12;
    static constexpr unsigned slot_bits = 20;
    static_assert(limits::channels <= std::size_t{1} << slot_bits);

    LinkIndex link : link_bits;
    Slot slot : slot_bits;
};

/// An actor's observers, by rising link. The few that most actors have lie in the actor's own record, so coming into
/// view allocates nothing.
class ObserverList {
public:
    ObserverList() = default;
    ObserverList(const ObserverList&) = delete;
    ObserverList& operator=(const ObserverList&) = delete;
    ~ObserverList() {
        if (is_spilled()) delete[] storage_.spilled;
    }

    const Observer* begin() const { return is_spilled() ? storage_.spilled : storage_.local.data(); }
    const Observer* end() const { return begin() + size_; }
    bool empty() const { return size_ == 0; }

    std::optional<Slot> slot_on(LinkIndex link) const;
    /// The link has no observer yet.
    void add(LinkIndex link, Slot slot);
    /// The link has one.
    void remove(LinkIndex link);

private:
    static constexpr std::uint16_t local_capacity = 6;

    bool is_spilled() const { return capacity_ > local_capacity; }
    Observer* data() { return is_spilled() ? storage_.spilled : storage_.local.data(); }
    std::size_t position_of(LinkIndex link) const;

    std::uint16_t size_ = 0;
    std::uint16_t capacity_ = local_capacity;
    union {
        std::array<Observer, local_capacity> local;
        Observer* spilled;
    } storage_{};
};

}  // namespace sheaf::detail
