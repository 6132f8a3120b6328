#include <sheaf/net/detail/descriptor.hpp>
#include <sheaf/net/detail/secrets.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <stdexcept>
#include <system_error>

namespace sheaf::detail {
namespace {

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
    const Descriptor input(open(file.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status = {};
    if (input.get() < 0 || fstat(input.get(), &status) != 0) {
        throw std::invalid_argument(file_failure("read", what, file, errno));
    }
    // Group read access is allowed, since that is how containers are often given secrets.
    if (must_be_private && S_ISREG(status.st_mode) && (status.st_mode & (S_IWGRP | S_IROTH | S_IWOTH)) != 0) {
        throw std::invalid_argument(
            without_secrets(std::string(what) + " " + file + " is open to other users; close it with chmod 600"));
    }

    std::string text(max_secret_file_bytes, '\0');
    std::size_t size = 0;
    while (size < text.size()) {
        const ssize_t count = read(input.get(), &text[size], text.size() - size);
        if (count == 0) break;
        if (count < 0 && errno != EINTR) throw std::invalid_argument(file_failure("read", what, file, errno));
        if (count > 0) size += static_cast<std::size_t>(count);
    }
    text.resize(size);
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
        throw std::invalid_argument(without_secrets(std::string(what) + " " + file + " is UTF-16; save it as UTF-8"));
    }
    return text;
}

void write_secret_file(const std::string& file, std::string_view what, std::string_view text) {
    const Descriptor output(open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (output.get() < 0) throw std::invalid_argument(file_failure("make", what, file, errno));
    errno = ENOSPC;  // What a short write means.
    const bool is_whole = write(output.get(), text.data(), text.size()) == static_cast<ssize_t>(text.size());
    if (is_whole && fsync(output.get()) == 0) return;
    const int error = errno;
    unlink(file.c_str());
    throw std::runtime_error(file_failure("write", what, file, error));
}

}  // namespace sheaf::detail
