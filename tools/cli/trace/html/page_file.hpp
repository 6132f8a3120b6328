#pragma once

#include <sheaf/core/base/value.hpp>

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace sheaf::trace {

/// The page as it is written: the inspector, then each trace as JSON Lines in an element that is never run.
/// It takes its name only in `finish`, so a failure leaves an earlier page as it was.
class PageFile {
public:
    explicit PageFile(const std::string& path);
    PageFile(const PageFile&) = delete;
    PageFile& operator=(const PageFile&) = delete;
    ~PageFile();

    /// Ends the last trace's element, and opens another for `add`.
    void begin_trace();
    void add(Value record);
    void finish();

    std::uint64_t bytes() const { return bytes_; }
    /// Why the page cannot be written. Empty if all is well.
    const std::string& error() const { return error_; }

private:
    void end_trace();
    void write(std::string_view text);

    std::filesystem::path path_;
    std::filesystem::path draft_;  ///< Empty unless there is one to remove.
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
    std::uint64_t bytes_ = 0;
    bool is_in_trace_ = false;
    std::string error_;
};

}  // namespace sheaf::trace
