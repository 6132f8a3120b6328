#pragma once

#include <sheaf/core/base/net_guid.hpp>
#include <sheaf/net/detail/bit_view.hpp>

#include <cstdint>
#include <functional>
#include <source_location>
#include <string>
#include <vector>

/// RapidCheck behind a few plain functions, so that one file alone compiles it.
namespace codecs {

/// Runs `property` on many draws, and prints the smallest for which it throws. The seed is fixed unless `RC_PARAMS`
/// is set, as in `RC_PARAMS="seed=7 max_success=100000"`.
[[nodiscard]] bool always(const std::function<void()>& property);

/// Throws, with the place of the call, unless the condition holds.
void expect(bool condition, std::source_location place = std::source_location::current());

// These draw a value inside a property.

/// From 0 up to, but not including, `end`.
std::uint64_t below(std::uint64_t end);
bool either();
/// Of at most so many bits. Every magnitude is as likely, and the neighbours of a power of two are common.
std::uint64_t any_natural(unsigned bits = 64);
std::int64_t any_integer(unsigned bits = 64);
/// Any bit pattern, or a number of everyday size.
double any_real();
std::string any_bytes(std::size_t most = 24);
/// Valid UTF-8, with control characters and quotes.
std::string any_text();
sheaf::detail::BitString any_bits(std::size_t most = 300);
/// Never zero.
sheaf::NetGuid any_guid();

template <class Draw>
auto some(std::size_t most, const Draw& draw) {
    std::vector<decltype(draw())> items;
    for (std::size_t left = below(most + 1); left > 0; --left) items.push_back(draw());
    return items;
}

}  // namespace codecs
