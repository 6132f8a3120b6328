#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct ZSTD_DCtx_s;

namespace sheaf::trace {

/// The bytes of a file, or of standard input for `-`. What starts as Zstandard does is unpacked, whatever its name.
class ByteSource {
public:
    /// Called before each read, with the part of the file that has been read, or zero if its size is not known.
    std::function<void(double)> before_read;
    /// Called at the end of a regular file. If it gives true, the file is read on.
    std::function<bool()> wait_for_more;

    /// A source of no bytes.
    ByteSource() : stream_(nullptr, nullptr), unpacker_(nullptr, nullptr) {}
    explicit ByteSource(const std::string& path);

    /// The next bytes, which last until the next call. Empty at the end, and after an error.
    std::string_view next();
    /// Why the file could not be opened or read. Empty otherwise.
    const std::string& error() const { return error_; }
    /// Whether compressed data ended in the middle of a frame.
    bool is_cut() const { return at_end_ && in_frame_; }
    bool is_regular_file() const;

private:
    bool refill();
    bool choose_format();
    std::string_view unpack();

    std::unique_ptr<std::FILE, void (*)(std::FILE*)> stream_;
    std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> unpacker_;
    std::string error_;
    std::vector<char> raw_;
    std::vector<char> unpacked_;
    std::string_view unread_;  ///< Of `raw_`.
    std::uint64_t position_ = 0;
    bool at_end_ = false;
    bool in_frame_ = false;
    [[maybe_unused]] bool unpacker_has_more_ = false;
};

}  // namespace sheaf::trace
