#pragma once

#include <sheaf/core/base/math.hpp>

#include <cstdint>
#include <type_traits>

namespace cereal {
/// It stands for any archive, and leads a search for functions into cereal's namespace too.
struct SheafAnyArchive {};
}  // namespace cereal

namespace sheaf::detail {

template <class T>
concept HasCerealFunction =
    requires(cereal::SheafAnyArchive& archive, T& value) { serialize(archive, value); } ||
    requires(cereal::SheafAnyArchive& archive, T& value) { serialize(archive, value, std::uint32_t{}); } ||
    requires(cereal::SheafAnyArchive& archive, T& value) { load(archive, value); } ||
    requires(cereal::SheafAnyArchive& archive, T& value) { load(archive, value, std::uint32_t{}); };

/// A game that has its own cereal function for `glm::quat` keeps it, since its files and replays depend on that. To
/// such a game it is a struct like any other.
template <class T>
concept BuiltInQuat = std::is_same_v<T, Quat> && !HasCerealFunction<T>;

}  // namespace sheaf::detail
