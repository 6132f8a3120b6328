#include "read/input_file.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

namespace sheaf::trace {
namespace {

void close_unless_standard_input(std::FILE* stream) {
    if (stream != stdin) std::fclose(stream);
}

}  // namespace

InputFile::InputFile(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      stream_(path == "-" ? stdin : std::fopen(path.c_str(), "rb"), close_unless_standard_input) {
    if (!stream_) error_ = std::strerror(errno);
}

bool InputFile::check_stream() {
    if (std::ferror(stream_.get()) != 0) error_ = std::strerror(errno);
    return error_.empty();
}

std::optional<FileLine> InputFile::read_line(std::size_t max_bytes) {
    if (!error_.empty()) return std::nullopt;
    FileLine line;
    // By the byte, as a block read would wait for more than a live trace has written.
    for (int letter = std::getc(stream_.get()); letter != EOF; letter = std::getc(stream_.get())) {
        if (std::exchange(after_return_, letter == '\r') && letter == '\n') continue;
        line.ended = letter == '\n' || letter == '\r';
        if (line.ended) return line;
        line.too_long = line.text.size() == max_bytes;
        if (!line.too_long) line.text += static_cast<char>(letter);
    }
    if (!check_stream() || line.text.empty()) return std::nullopt;
    return line;
}

std::optional<std::string> InputFile::read_all(std::size_t max_bytes) {
    if (!error_.empty()) return std::nullopt;
    std::string text;
    std::array<char, std::size_t{1} << 16U> block;
    while (const std::size_t count = std::fread(block.data(), 1, block.size(), stream_.get())) {
        if (count > max_bytes - text.size()) {
            error_ = fmt::format("it is larger than {} MiB", max_bytes >> 20U);
            return std::nullopt;
        }
        text.append(block.data(), count);
    }
    if (!check_stream()) return std::nullopt;
    return text;
}

}  // namespace sheaf::trace
