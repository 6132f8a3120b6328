#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace operation {

/// A TCP socket on the loopback address, so that these tests share no HTTP code with the server.
class Tcp {
public:
    /// Holds a free port, and refuses callers until `listen`.
    static Tcp reserve();
    static Tcp connect(std::uint16_t port);

    Tcp(Tcp&& other) noexcept;
    ~Tcp();

    std::uint16_t port() const;
    void listen() const;
    /// Nothing once it is shut down.
    std::optional<Tcp> accept() const;
    void shut_down() const;

    /// False if the other side has gone.
    bool send(std::string_view bytes) const;
    /// Reads until what came ends with `end`, or until the other side has gone.
    std::string receive(std::string_view end = {}) const;

private:
    explicit Tcp(int descriptor) : descriptor_(descriptor) {}

    int descriptor_;
};

}  // namespace operation
