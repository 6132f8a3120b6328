#include "sidecar.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace operation {

void Sidecar::answer(const Tcp& caller, int status) {
    caller.send("HTTP/1.1 " + std::to_string(status) + " Status\r\nContent-Length: 2\r\n\r\n{}");
}

Sidecar::Sidecar() {
    setenv("AGONES_SDK_HTTP_PORT", std::to_string(listener_.port()).c_str(), 1);
}

Sidecar::~Sidecar() {
    unsetenv("AGONES_SDK_HTTP_PORT");
    listener_.shut_down();
}

void Sidecar::start(Manner manner) {
    listener_.listen();
    thread_ = std::jthread([this, manner = std::move(manner)] {
        while (const std::optional<Tcp> caller = listener_.accept()) {
            const std::string request = caller->receive("\r\n\r\n{}");
            // The end of a match may cut a request short.
            if (!request.ends_with("{}")) continue;
            const bool is_proper =
                request.starts_with("POST ") && request.find("Content-Type: application/json\r\n") != std::string::npos;
            const std::string post = is_proper ? request.substr(5, request.find(' ', 5) - 5) : request;
            {
                const std::scoped_lock lock(mutex_);
                posts_.push_back(post);
            }
            manner ? manner(*caller, post) : answer(*caller, 200);
        }
    });
}

std::vector<std::string> Sidecar::posts() const {
    const std::scoped_lock lock(mutex_);
    return posts_;
}

std::size_t Sidecar::count(const std::string& post) const {
    return std::ranges::count(posts(), post);
}

}  // namespace operation
