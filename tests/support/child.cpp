#include "child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>
#include <utility>

namespace process {
namespace {

/// Only so that a hang shows its output before CTest ends the test.
constexpr int longest_silence_ms = 90'000;

}  // namespace

Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Child::Child(const std::string& program, const Words& arguments) {
    // Its input is a socket, since a write to a pipe whose reader has ended would end this process.
    std::array<int, 2> in{};
    std::array<int, 2> out{};
    std::array<int, 2> err{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, in.data()) != 0 || pipe2(out.data(), O_CLOEXEC) != 0 ||
        pipe2(err.data(), O_CLOEXEC) != 0) {
        fail("cannot make pipes");
    }
    input_ = in[0];
    out_.descriptor = out[0];
    err_.descriptor = err[0];

    Words words = Words{program} + arguments;
    std::vector<char*> argv;
    for (std::string& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, in[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, err[1], STDERR_FILENO);
    const int error = posix_spawn(&pid_, program.c_str(), &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    for (const int theirs : {in[1], out[1], err[1]}) close(theirs);
    if (error != 0) fail("cannot start " + program);
}

Child::~Child() {
    if (pid_ > 0) {
        kill(pid_, SIGKILL);
        waitpid(pid_, nullptr, 0);
    }
    for (const int descriptor : {input_, out_.descriptor, err_.descriptor}) {
        if (descriptor >= 0) close(descriptor);
    }
}

void Child::type(std::string_view text) const {
    if (send(input_, text.data(), text.size(), MSG_NOSIGNAL) != std::ssize(text)) fail("it takes no input");
}

void Child::close_input() {
    close(std::exchange(input_, -1));
}

void Child::signal(int number) const {
    if (pid_ <= 0) fail("it has ended");
    kill(pid_, number);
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
    if (int status = 0; pid_ > 0 && waitpid(std::exchange(pid_, 0), &status, 0) > 0) {
        exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    }
    return exit_code_;
}

bool Child::read_more() {
    if (out_.descriptor < 0 && err_.descriptor < 0) return false;
    std::array<pollfd, 2> requests{{{out_.descriptor, POLLIN, 0}, {err_.descriptor, POLLIN, 0}}};
    if (poll(requests.data(), requests.size(), longest_silence_ms) == 0) fail("it hangs");
    for (const pollfd& request : requests) {
        if (request.revents == 0) continue;
        Stream& stream = request.fd == out_.descriptor ? out_ : err_;
        std::array<char, 4096> buffer{};
        const ssize_t count = read(request.fd, buffer.data(), buffer.size());
        if (count > 0) {
            stream.text.append(buffer.data(), static_cast<std::size_t>(count));
        } else {
            close(std::exchange(stream.descriptor, -1));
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
