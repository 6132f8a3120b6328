#include "read/byte_source.hpp"

#include <sheaf/os/os.hpp>

#include <fmt/format.h>
#ifdef SHEAF_HAS_ZSTD
#include <zstd.h>
#include <zstd_errors.h>
#endif

#include <cerrno>
#include <cstring>
#include <new>
#include <utility>

namespace sheaf::trace {
namespace {

constexpr std::size_t block_bytes = std::size_t{1} << 17U;
constexpr std::string_view zstd_magic = "\x28\xb5\x2f\xfd";

void close_unless_standard_input(std::FILE* stream) {
    if (stream != stdin) std::fclose(stream);
}

#ifdef SHEAF_HAS_ZSTD
/// A frame names its own window, which the reader must allocate.
constexpr int max_window_log = 26;

std::string unpacking_error(std::size_t code) {
    if (ZSTD_getErrorCode(code) == ZSTD_error_frameParameter_windowTooLarge) {
        return "it is compressed with a window of more than 64 MiB; unpack it with `zstd -d --long=31`";
    }
    return fmt::format("its compressed data is damaged ({})", ZSTD_getErrorName(code));
}
#endif

}  // namespace

ByteSource::ByteSource(const std::string& path)
    : stream_(path == "-" ? stdin : std::fopen(path.c_str(), "rb"), close_unless_standard_input),
      unpacker_(nullptr, nullptr) {
    if (!stream_) error_ = std::strerror(errno);
    raw_.resize(block_bytes);
}

bool ByteSource::is_regular_file() const {
    return stream_ && os::size_of_file(stream_.get()).has_value();
}

std::string_view ByteSource::next() {
    if (!stream_ || !error_.empty() || (position_ == 0 && !choose_format())) return {};
#ifdef SHEAF_HAS_ZSTD
    if (unpacker_) return unpack();
#endif
    if (unread_.empty()) refill();
    return std::exchange(unread_, {});
}

/// Adds to `unread_`, which must be empty or start `raw_`.
bool ByteSource::refill() {
    while (!at_end_) {
        const std::optional<std::uint64_t> size = os::size_of_file(stream_.get());
        if (before_read) before_read(size > 0U ? static_cast<double>(position_) / static_cast<double>(*size) : 0);
        const std::optional<std::size_t> count =
            os::read_available(stream_.get(), std::span(raw_).subspan(unread_.size()));
        if (count > 0U) {
            position_ += *count;
            unread_ = {raw_.data(), unread_.size() + *count};
            return true;
        }
        if (!count) error_ = std::strerror(errno);
        if (wait_for_more && size && *size < position_) error_ = "it was replaced while it was being followed";
        at_end_ = !error_.empty() || !size || !wait_for_more || !wait_for_more();
    }
    return false;
}

bool ByteSource::choose_format() {
    while (unread_.size() < zstd_magic.size() && zstd_magic.starts_with(unread_) && refill()) {
    }
    if (unread_.starts_with("SQLite format 3"))
        error_ = "it is a save or another database; `sheaf-trace save` reads saves";
    if (!unread_.starts_with(zstd_magic)) return error_.empty();
#ifdef SHEAF_HAS_ZSTD
    unpacker_ = {ZSTD_createDCtx(), ZSTD_freeDCtx};
    if (!unpacker_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(unpacker_.get(), ZSTD_d_windowLogMax, max_window_log);
    unpacked_.resize(block_bytes);
    return true;
#else
    error_ = "it is compressed, and zstd is not in this build; unpack it with `zstd -d`";
    return false;
#endif
}

#ifdef SHEAF_HAS_ZSTD
std::string_view ByteSource::unpack() {
    ZSTD_outBuffer out{unpacked_.data(), unpacked_.size(), 0};
    while (out.pos == 0 && (unpacker_has_more_ || !unread_.empty() || refill())) {
        ZSTD_inBuffer in{unread_.data(), unread_.size(), 0};
        const std::size_t result = ZSTD_decompressStream(unpacker_.get(), &out, &in);
        if (ZSTD_isError(result) != 0) {
            error_ = unpacking_error(result);
            return {};
        }
        unread_.remove_prefix(in.pos);
        in_frame_ = result != 0;
        unpacker_has_more_ = in_frame_ && out.pos == out.size;
    }
    return {unpacked_.data(), out.pos};
}
#endif

}  // namespace sheaf::trace
