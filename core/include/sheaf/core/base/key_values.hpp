#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/export.hpp>

#include <cstddef>
#include <map>
#include <string>

namespace sheaf {

/// A player's login options, or an engine's settings.
using KeyValues = std::map<std::string, std::string>;

inline constexpr std::size_t max_key_values = 64;
inline constexpr std::size_t max_key_bytes = 64;
inline constexpr std::size_t max_value_bytes = 1024;
/// All the keys and values together. A hello with that much and a join token fits the smallest message limit.
inline constexpr std::size_t max_key_value_bytes = 2048;

/// Fails, naming the key and the limit, past any of the above or for an empty key. `noun` is what one entry is called.
SHEAF_CORE_API Result<void> check_key_values(const KeyValues& entries, const std::string& noun);

}  // namespace sheaf
