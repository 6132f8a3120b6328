#include "draw.hpp"

#include <sheaf/net/detail/bit_words.hpp>

#include <rapidcheck.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <stdexcept>

namespace codecs {

bool always(const std::function<void()>& property) {
    // The C library keeps the pointer, and takes no const one.
    static std::string setting = "RC_PARAMS=seed=1 max_success=200";
    if (std::getenv("RC_PARAMS") == nullptr) putenv(setting.data());
    return rc::check([&] { property(); });
}

void expect(bool condition, std::source_location place) {
    if (!condition) throw std::logic_error(std::string(place.file_name()) + ":" + std::to_string(place.line()));
}

std::uint64_t below(std::uint64_t end) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::uint64_t>(0, end));
}

bool either() {
    return below(2) == 1;
}

std::uint64_t any_natural(unsigned bits) {
    const auto width = static_cast<unsigned>(below(bits + 1));
    const std::uint64_t all_ones = sheaf::detail::low_bits(~std::uint64_t{0}, width);
    return sheaf::detail::low_bits(either() ? below(UINT64_MAX) & all_ones : all_ones + below(4) - 1, bits);
}

std::int64_t any_integer(unsigned bits) {
    const auto magnitude = static_cast<std::int64_t>(any_natural(bits - 1));
    return either() ? ~magnitude : magnitude;
}

double any_real() {
    constexpr std::array odd{0.0, -0.0, HUGE_VAL, -HUGE_VAL, double{NAN}, 1e-320};
    const std::uint64_t kind = below(8);
    if (kind == 0) return odd.at(below(odd.size()));
    return kind == 1 ? std::bit_cast<double>(below(UINT64_MAX)) : static_cast<double>(any_integer(32)) / 1000;
}

std::string any_bytes(std::size_t most) {
    // One draw for all of them: RapidCheck takes microseconds over each.
    std::string bytes(below(most + 1), '\0');
    rc::Random random(below(UINT64_MAX));
    for (char& byte : bytes) byte = static_cast<char>(random.next());
    return bytes;
}

std::string any_text() {
    using namespace std::string_view_literals;
    constexpr std::array letters{"a"sv,    " "sv,    R"(")"sv,   R"(\)"sv, "/"sv,      "\n"sv, "\0"sv,
                                 "\x1b"sv, "\x7f"sv, "\u009b"sv, "ß"sv,    "\u2028"sv, "🌾"sv};
    std::string text;
    for (const char pick : any_bytes(12)) text += letters.at(static_cast<unsigned char>(pick) % letters.size());
    return text;
}

sheaf::detail::BitString any_bits(std::size_t most) {
    const std::string bytes = any_bytes(most / 8);
    const std::size_t size = bytes.empty() ? 0 : bytes.size() * 8 - below(8);
    return sheaf::detail::BitString({reinterpret_cast<const std::uint8_t*>(bytes.data()), 0, size});
}

sheaf::NetGuid any_guid() {
    const std::uint64_t index = 1 + any_natural(40);
    return sheaf::NetGuid::make(index, either());
}

}  // namespace codecs
