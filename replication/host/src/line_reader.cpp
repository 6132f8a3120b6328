#include <sheaf/host/line_reader.hpp>
#include <sheaf/os/os.hpp>

#include <array>
#include <utility>

namespace sheaf::detail {

std::optional<InputLine> LineReader::poll() {
    if (lines_.empty() && !closed_) read_some();
    if (lines_.empty()) return std::nullopt;
    InputLine line = std::move(lines_.front());
    lines_.pop_front();
    return line;
}

void LineReader::read_some() {
    std::array<char, 2 * max_line_bytes> buffer;
    const std::optional<std::size_t> count = os::read_if_ready(stream_, buffer);
    if (!count) return;
    for (const char letter : std::string_view(buffer.data(), *count)) {
        if (letter == '\n') {
            finish_line();
        } else if (partial_.text.size() < max_line_bytes) {
            partial_.text += letter;
        } else {
            partial_.too_long = true;
        }
    }
    closed_ = *count == 0;
    if (closed_ && !partial_.text.empty()) finish_line();
}

void LineReader::finish_line() {
    if (partial_.text.ends_with('\r')) partial_.text.pop_back();
    lines_.push_back(std::exchange(partial_, {}));
}

}  // namespace sheaf::detail
