#pragma once

#include "proxy/proxy_channel.hpp"

#include <string>

namespace sheaf::detail {

/// Reads one bunch from the server. It takes in the exports, which the rest may need, and changes nothing else.
class BunchReader final : private ClassSource {
public:
    BunchReader(Engine& engine, GuidTable& guids) : engine_(engine), guids_(guids) {}

    void start_packet();
    /// Gives what is wrong, or nothing. `actor` and `channel` say what is known of the bunch's channel. The form `part`
    /// stands for the body that the parts made, which owes nothing to its packet.
    std::string read(BitReader& in, BunchForm form, const Block& actor, ProxyChannel* channel, ReceivedBunch& bunch);

private:
    void read_body(BitReader& in, BunchForm form, ReceivedBunch& bunch);
    void read_exports(BitReader& in, ReceivedBunch& bunch);
    static void read_calls(BitReader& in, ReceivedBunch& bunch);

    const Class* class_of_spawn(const Spawn& spawn) override;
    const Class* class_of_block(const Block& block, const Content& earlier) override;
    const Class* class_of_default_subobject(NetGuid guid, const Content& earlier);
    const Class* unknown(const std::string& what);

    Engine& engine_;
    GuidTable& guids_;
    const ReceivedBunch* bunch_ = nullptr;
    ProxyChannel* channel_ = nullptr;
    FieldShape last_shape_;
    LastOpen last_open_;
    std::string problem_;
};

}  // namespace sheaf::detail
