#include "server_process.hpp"

#include "checked.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <stdexcept>

namespace sheaf::soak {

ServerProcess::ServerProcess(std::vector<std::string> arguments, const std::string& log_file) {
    const std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("sheaf-server");
    arguments.insert(arguments.begin(), {program, "--bind", "127.0.0.1", "--port", "0"});
    std::vector<char*> argv;
    argv.reserve(arguments.size() + 1);
    for (std::string& argument : arguments) argv.push_back(argument.data());
    argv.push_back(nullptr);

    const detail::Descriptor log(
        checked(open(log_file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), "the server's log"));
    std::array<int, 2> ends{};
    checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
    console_ = detail::Descriptor(ends[0]);
    {
        const detail::Descriptor far_end(ends[1]);
        pid_ = checked(fork(), "fork");
        if (pid_ == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            dup2(far_end.get(), STDIN_FILENO);
            dup2(far_end.get(), STDOUT_FILENO);
            dup2(log.get(), STDERR_FILENO);
            execv(argv[0], argv.data());
            _exit(127);
        }
    }

    std::string line;
    for (char next = 0; next != '\n' || !line.starts_with("listening on "); line += next) {
        if (next == '\n') line.clear();
        if (read(console_.get(), &next, 1) != 1) throw std::runtime_error(program + " did not start; see " + log_file);
    }
    port_ = static_cast<std::uint16_t>(std::stoi(line.substr(line.find(':') + 1)));
}

ServerProcess::~ServerProcess() {
    if (exit_code_) return;
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
}

void ServerProcess::type(const std::string& command) const {
    const std::string line = command + '\n';
    send(console_.get(), line.data(), line.size(), MSG_NOSIGNAL);
}

std::optional<int> ServerProcess::poll_exit() {
    if (int status = 0; !exit_code_ && waitpid(pid_, &status, WNOHANG) > 0) {
        exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    }
    return exit_code_;
}

double ServerProcess::memory_kib() const {
    std::ifstream status("/proc/" + std::to_string(pid_) + "/status");
    for (std::string word; status >> word;) {
        if (double kib = 0; word == "RssAnon:" && status >> kib) return kib;
    }
    throw std::runtime_error("cannot read the server's memory");
}

}  // namespace sheaf::soak
