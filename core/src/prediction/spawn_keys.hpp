#pragma once

#include <sheaf/core/object/class.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace sheaf::detail {

/// Names each predicted spawn in the same way on both sides: by the number of the input, and by how many of its class
/// that input has spawned before.
class SpawnKeys {
public:
    void start_input(std::uint32_t number) {
        number_ = number;
        spawned_.clear();
    }
    [[nodiscard]] std::uint32_t number() const { return number_; }

    std::uint32_t next(const Class& type) {
        constexpr unsigned count_bits = 12;
        const auto earlier = static_cast<std::uint32_t>(std::ranges::count(spawned_, &type));
        spawned_.push_back(&type);
        return number_ << count_bits | earlier % (1U << count_bits);
    }

private:
    std::uint32_t number_ = 0;
    std::vector<const Class*> spawned_;
};

}  // namespace sheaf::detail
