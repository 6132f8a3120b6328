#pragma once

#include "proxy/apply/channel_receiver.hpp"
#include "proxy/send/call_sender.hpp"

namespace sheaf::detail {

/// What an observer may read.
struct ProxyView {
    const Engine& engine;
    std::uint32_t connection_id = 0;
    const GuidTable& guids;
    const ReplicaWriter& replicas;
    const ChannelReceiver& receiver;
    const CallSender& sender;
};

}  // namespace sheaf::detail
