#include "read/input_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace sheaf::trace {

InputFile::InputFile(const TraceSource& source) {
    if (const auto* path = std::get_if<std::string>(&source)) {
        name_ = *path == "-" ? "standard input" : *path;
        source_ = ByteSource(*path);
    } else {
        name_ = std::get<TraceText>(source).name;
        unread_ = std::get<TraceText>(source).text;
    }
}

bool InputFile::has_unread() {
    if (unread_.empty()) unread_ = source_.next();
    return !unread_.empty();
}

std::optional<FileLine> InputFile::read_line(std::size_t max_bytes) {
    FileLine line;
    while (has_unread()) {
        if (std::exchange(after_return_, false) && unread_.starts_with('\n')) unread_.remove_prefix(1);
        const auto is_break = [](char letter) { return letter == '\n' || letter == '\r'; };
        const auto length = static_cast<std::size_t>(std::ranges::find_if(unread_, is_break) - unread_.begin());
        const std::size_t room = max_bytes - line.text.size();
        line.too_long = line.too_long || length > room;
        line.text += unread_.substr(0, std::min(length, room));
        unread_.remove_prefix(length);
        if (unread_.empty()) continue;

        after_return_ = unread_.front() == '\r';
        unread_.remove_prefix(1);
        line.ended = true;
        return line;
    }
    if (!error().empty() || line.text.empty()) return std::nullopt;
    return line;
}

std::optional<std::string> InputFile::read_all(std::size_t max_bytes) {
    std::string text;
    while (has_unread()) {
        if (unread_.size() > max_bytes - text.size()) {
            error_ = fmt::format("it is larger than {} MiB", max_bytes >> 20U);
            break;
        }
        text += std::exchange(unread_, {});
    }
    if (!error().empty()) return std::nullopt;
    return text;
}

}  // namespace sheaf::trace
