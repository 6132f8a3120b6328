#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail {

/// Whether `typed` is so close to `valid` that it is probably a typo.
bool is_near_miss(std::string_view typed, std::string_view valid);

/// The end of an error message, such as `; did you mean Door?`. Empty if `valid` is empty.
std::string suggestion(std::string_view typed, const std::vector<std::string>& valid);

}  // namespace sheaf::detail
