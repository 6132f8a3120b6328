#include "child.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <stdexcept>
#include <utility>

namespace process {
namespace {

/// Shorter than CTest's time-out, so that a test whose program hangs can still show the output.
constexpr int longest_silence_ms = 90'000;

}  // namespace

Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Child::Child(const std::string& program, const Words& arguments) {
    sheaf::qa::StreamEnds in = sheaf::qa::make_socket_pair();
    sheaf::qa::StreamEnds out = sheaf::qa::make_output_pipe();
    sheaf::qa::StreamEnds err = sheaf::qa::make_output_pipe();
    process_.emplace(Words{program} + arguments,
                     sheaf::qa::StandardStreams{in.child.get(), out.child.get(), err.child.get()});
    input_ = std::move(in.parent);
    out_.pipe = std::move(out.parent);
    err_.pipe = std::move(err.parent);
}

void Child::type(std::string_view text) const {
    if (send(input_.get(), text.data(), text.size(), MSG_NOSIGNAL) != std::ssize(text)) fail("it takes no input");
}

void Child::close_input() {
    input_ = sheaf::qa::Descriptor();
}

void Child::signal(int number) const {
    if (!process_->signal(number)) fail("it has ended");
}

std::string Child::wait_for(std::string_view text) {
    while (true) {
        for (const Stream* stream : {&out_, &err_}) {
            const std::size_t start = stream->text.find(text);
            const std::size_t end = stream->text.find('\n', start);
            if (end != std::string::npos) return stream->text.substr(start, end - start).substr(text.size());
        }
        if (!read_more()) fail("it ended without saying " + std::string(text));
    }
}

int Child::wait() {
    while (read_more()) {
    }
    return process_->wait();
}

bool Child::read_more() {
    if (out_.pipe.get() < 0 && err_.pipe.get() < 0) return false;
    std::array<pollfd, 2> requests{{{out_.pipe.get(), POLLIN, 0}, {err_.pipe.get(), POLLIN, 0}}};
    if (poll(requests.data(), requests.size(), longest_silence_ms) == 0) fail("it hangs");
    for (const pollfd& request : requests) {
        if (request.revents == 0) continue;
        Stream& stream = request.fd == out_.pipe.get() ? out_ : err_;
        std::array<char, 4096> buffer{};
        const ssize_t count = read(request.fd, buffer.data(), buffer.size());
        if (count > 0) {
            stream.text.append(buffer.data(), static_cast<std::size_t>(count));
        } else {
            stream.pipe = sheaf::qa::Descriptor();
        }
    }
    return true;
}

void Child::fail(const std::string& what) const {
    throw std::runtime_error(what + "\nstandard output:\n" + out_.text + "standard error:\n" + err_.text);
}

ServerChild::ServerChild(const Words& arguments)
    : Child(SERVER_PROGRAM, Words{"--port", "0"} + arguments), address_(wait_for("listening on ")) {}

ClientChild::ClientChild(const ServerChild& server, const std::string& name, const Words& arguments)
    : Child(CLIENT_PROGRAM, Words{"--connect", server.address(), "--name", name} + arguments) {}

}  // namespace process
