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
            const std::string request = caller->receive("}");
            // The end of a match may cut a request short.
            if (!request.ends_with("}")) continue;
            const std::string body = request.substr(request.find("\r\n\r\n") + 4);
            const bool is_json = request.find("Content-Type: application/json\r\n") != std::string::npos;
            const bool is_annotation = is_json && request.starts_with("PUT /metadata/annotation ");
            std::string post = request;
            if (is_annotation) post = "/metadata/annotation";
            if (is_json && request.starts_with("POST ") && body == "{}")
                post = request.substr(5, request.find(' ', 5) - 5);
            {
                const std::scoped_lock lock(mutex_);
                posts_.push_back(post);
                if (is_annotation) annotations_.push_back(body);
            }
            manner ? manner(*caller, post) : answer(*caller, 200);
        }
    });
}

std::vector<std::string> Sidecar::posts() const {
    const std::scoped_lock lock(mutex_);
    return posts_;
}

std::vector<std::string> Sidecar::annotations() const {
    const std::scoped_lock lock(mutex_);
    return annotations_;
}

std::size_t Sidecar::count(const std::string& post) const {
    return std::ranges::count(posts(), post);
}

}  // namespace operation
