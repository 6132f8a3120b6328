#include <sheaf/net/detail/bit_reader.hpp>

#include <algorithm>
#include <cstring>
#include <limits>

namespace sheaf::detail {

std::string BitReader::read_string(std::size_t max_bytes) {
    const std::size_t length = read_size(string_length_order);
    if (length > max_bytes || length > remaining() / 8) {
        fail();
        return {};
    }
    std::string text(length, '\0');
    for (std::size_t done = 0; done < length; done += 8) {
        const auto count = static_cast<unsigned>(std::min<std::size_t>(8, length - done));
        const std::uint64_t word = read(count * 8);
        std::memcpy(text.data() + done, &word, count);
    }
    return text;
}

std::uint64_t BitReader::read_long_varint(unsigned order) {
    unsigned zeros = 0;
    while (zeros <= 64 && !read_bool() && !failed_) ++zeros;
    const std::uint64_t tail = read(zeros);
    const std::uint64_t low = read(order);

    constexpr std::uint64_t largest = std::numeric_limits<std::uint64_t>::max();
    const std::uint64_t high = low_bits(largest, zeros) + tail;
    if (failed_ || order >= 64 || high < tail || high > largest >> order) {
        fail();
        return 0;
    }
    return (high << order) | low;
}

}  // namespace sheaf::detail
