#pragma once

#include "target.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace sheaf::fuzz {

/// Makes one change of a kind that libFuzzer, which thinks in bytes, rarely finds: it shifts bits, or moves lines and
/// replaces values so that text stays well formed. The same seed gives the same change.
std::string mutate(std::string_view input, Syntax syntax, std::uint32_t seed);

}  // namespace sheaf::fuzz
