#pragma once

#include <spdlog/common.h>

#include <string>

namespace sheaf::detail {

/// Writes each message as a line of one zstd frame. All that was flushed can be read, even if the frame never ends.
/// Replaces the file, and throws `spdlog::spdlog_ex` if it cannot.
spdlog::sink_ptr open_zstd_file_sink(const std::string& file);

}  // namespace sheaf::detail
