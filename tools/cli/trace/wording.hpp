#pragma once

#include "terminal.hpp"

#include <sheaf/core/base/net_guid.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace sheaf::trace {

/// As in `12,345`.
std::string with_commas(std::uint64_t number);
/// As in `1 packet` and `2 packets`. `noun` must take a plain `s` or `es`.
std::string amount(std::uint64_t count, std::string_view noun);
/// As in `#4 arena/Pawn_4`, safe to print. The path may be empty.
std::string guid_label(const Terminal& terminal, NetGuid guid, std::string_view path);

}  // namespace sheaf::trace
