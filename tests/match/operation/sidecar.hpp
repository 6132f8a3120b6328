#pragma once

#include "tcp.hpp"

#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace operation {

/// Stands in for Agones's sidecar on a free port, which it names in the environment of programs that start later.
class Sidecar {
public:
    /// Answers a request, which is given as `posts` would list it.
    using Manner = std::function<void(const Tcp& caller, const std::string& post)>;

    static void answer(const Tcp& caller, int status);

    /// It refuses connections until `start`.
    Sidecar();
    ~Sidecar();

    /// By default it accepts all.
    void start(Manner manner = {});

    /// The path of each POST of `{}` or PUT of an annotation so far. Any other request is listed whole.
    std::vector<std::string> posts() const;
    /// The JSON of each annotation.
    std::vector<std::string> annotations() const;
    std::size_t count(const std::string& post) const;

private:
    Tcp listener_ = Tcp::reserve();
    mutable std::mutex mutex_;
    std::vector<std::string> posts_;
    std::vector<std::string> annotations_;
    std::jthread thread_;
};

}  // namespace operation
