#include <sheaf/net/detail/secrets.hpp>
#include <sheaf/os/os.hpp>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <system_error>

namespace sheaf::detail {
namespace {

struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

constexpr std::size_t max_secret_file_bytes = 4096;
/// Shorter than any secret, and longer than what follows the mark in a file's name such as `sheaf-secret-eu1.key`.
constexpr std::size_t shortest_hidden_secret = 32;

/// The file's name is redacted, since a user may have passed the secret itself in its place.
std::string file_failure(const char* verb, std::string_view what, const std::string& file, int error) {
    return without_secrets(std::string("cannot ") + verb + " " + std::string(what) + " " + file + ": " +
                           std::generic_category().message(error));
}

}  // namespace

std::string without_secrets(std::string text) {
    constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    for (const std::string_view mark : {secret_key_mark, join_token_mark}) {
        for (std::size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at)) {
            at += mark.size();
            const std::size_t length = std::min(text.find_first_not_of(letters, at), text.size()) - at;
            if (length >= shortest_hidden_secret) text.replace(at, length, "...");
        }
    }
    return text;
}

std::string_view trim_secret(std::string_view text) {
    // A secret is ASCII, so the bytes of a byte-order mark can count as blanks.
    constexpr std::string_view blanks = " \t\r\n\xef\xbb\xbf";
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string read_secret_file(const std::string& file, std::string_view what, bool must_be_private) {
    const OpenFile input(std::fopen(file.c_str(), "rb"));
    if (!input) throw std::invalid_argument(file_failure("read", what, file, errno));
    // Group read access is allowed, since that is how containers are often given secrets.
    if (must_be_private && os::is_open_to_others(input.get())) {
        throw std::invalid_argument(
            without_secrets(std::string(what) + " " + file + " is open to other users; close it with chmod 600"));
    }

    std::string text(max_secret_file_bytes, '\0');
    std::size_t size = 0;
    while (size < text.size()) {
        const std::optional<std::size_t> count = os::read_available(input.get(), std::span(text).subspan(size));
        if (!count) throw std::invalid_argument(file_failure("read", what, file, errno));
        if (*count == 0) break;
        size += *count;
    }
    text.resize(size);
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
        throw std::invalid_argument(without_secrets(std::string(what) + " " + file + " is UTF-16; save it as UTF-8"));
    }
    return text;
}

void write_secret_file(const std::string& file, std::string_view what, std::string_view text) {
    OpenFile output(os::create_private_file(file));
    if (!output) throw std::invalid_argument(file_failure("make", what, file, errno));
    if (std::fwrite(text.data(), 1, text.size(), output.get()) == text.size() && os::flush_to_disk(output.get()))
        return;
    const int error = errno;
    output.reset();
    std::remove(file.c_str());
    throw std::runtime_error(file_failure("write", what, file, error));
}

}  // namespace sheaf::detail
