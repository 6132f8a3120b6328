#include "server_process.hpp"

#include "system/checked.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <filesystem>
#include <stdexcept>

namespace sheaf::soak {

ServerProcess::ServerProcess(std::vector<std::string> arguments, const std::string& log_file) {
    const std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("sheaf-server");
    arguments.insert(arguments.begin(), {program, "--bind", "127.0.0.1", "--port", "0", "--metrics", "127.0.0.1:0"});
    const qa::Descriptor log(
        qa::checked(open(log_file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), "open the server's log"));
    {
        // This process must close the child's end, or it would never see the server's output end.
        qa::StreamEnds console = qa::make_socket_pair();
        process_.emplace(std::move(arguments),
                         qa::StandardStreams{console.child.get(), console.child.get(), log.get()});
        console_ = std::move(console.parent);
    }

    port_ = read_port("listening on ", log_file);
    metrics_port_ = read_port("metrics on ", log_file);
}

std::uint16_t ServerProcess::read_port(std::string_view start, const std::string& log_file) const {
    std::string line;
    for (char next = 0; next != '\n' || !line.starts_with(start); line += next) {
        if (next == '\n') line.clear();
        if (read(console_.get(), &next, 1) != 1) throw std::runtime_error("the server did not start; see " + log_file);
    }
    return static_cast<std::uint16_t>(std::stoi(line.substr(line.find(':') + 1)));
}

void ServerProcess::type(const std::string& command) const {
    // A server whose output is full would stop ticking.
    for (std::array<char, 4096> answers{}; recv(console_.get(), answers.data(), answers.size(), MSG_DONTWAIT) > 0;) {
    }
    const std::string line = command + '\n';
    send(console_.get(), line.data(), line.size(), MSG_NOSIGNAL);
}

std::optional<Reading> ServerProcess::read_metrics() const {
    const qa::Descriptor tcp(qa::checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "open a socket"));
    const sockaddr_in address{
        .sin_family = AF_INET, .sin_port = htons(metrics_port_), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const timeval patience{.tv_sec = 5};
    setsockopt(tcp.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (connect(tcp.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return std::nullopt;
    constexpr std::string_view request = "GET /metrics HTTP/1.0\r\n\r\n";
    send(tcp.get(), request.data(), request.size(), MSG_NOSIGNAL);

    std::string page;
    std::array<char, 4096> buffer{};
    for (ssize_t count = 0; (count = read(tcp.get(), buffer.data(), buffer.size())) > 0;)
        page.append(buffer.data(), static_cast<std::size_t>(count));
    const auto metric = [&](const std::string& name) -> std::optional<double> {
        const std::string start = "\nsheaf_" + name + " ";
        const std::size_t at = page.find(start);
        if (at == std::string::npos) return std::nullopt;
        return std::stod(page.substr(at + start.size(), 32));
    };
    const auto heap = metric("heap_bytes");
    const auto joined = metric("clients");
    const auto joining = metric("joining_clients");
    if (!heap || !joined || !joining) return std::nullopt;
    return Reading{.heap_kib = *heap / 1024, .clients = *joined + *joining};
}

}  // namespace sheaf::soak
