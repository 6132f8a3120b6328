#pragma once

#include <sheaf/net/detail/transport.hpp>
#include <sheaf/net/export.hpp>
#include <sheaf/net/link_spec.hpp>

namespace sheaf::detail {

/// Simulates network conditions on what another transport sends. Packets are lost, duplicated and delayed. Messages
/// and disconnections are only delayed, and keep their order. A delay runs from the next `flush` or `poll`. Each peer
/// has its own bottleneck; messages count against its rate too, but a full queue drops only packets.
class ImpairedTransport : public TransportDecorator {
public:
    /// Applies to what is sent from now on. Throws std::invalid_argument for a value out of range.
    virtual void set_spec(const LinkSpec& spec) = 0;

protected:
    using TransportDecorator::TransportDecorator;
};

/// The same seed and the same calls give the same result on every platform.
/// Throws std::invalid_argument for a value out of range.
[[nodiscard]] SHEAF_NET_API std::unique_ptr<ImpairedTransport> impair(std::unique_ptr<Transport> inner,
                                                                      const LinkSpec& spec, std::uint64_t seed);

}  // namespace sheaf::detail
