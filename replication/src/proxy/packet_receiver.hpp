#pragma once

#include "proxy/bunch_applier.hpp"
#include "proxy/bunch_reader.hpp"

#include <sheaf/replication/detail/proxy.hpp>

#include <optional>
#include <string>
#include <vector>

namespace sheaf::detail {

/// Walks a server packet's bunches, and decides for each whether it is new, superseded or a part to keep.
class PacketReceiver {
public:
    PacketReceiver(Engine& engine, const ProxyOptions& options, GuidTable& guids, ReplicaWriter& writer,
                   Arrivals& arrivals)
        : engine_(engine),
          options_(options),
          guids_(guids),
          reader_(engine, guids),
          applier_(guids, writer, arrivals) {}
    PacketReceiver(const PacketReceiver&) = delete;
    PacketReceiver& operator=(const PacketReceiver&) = delete;
    ~PacketReceiver();

    struct Outcome {
        /// False if a late bunch could no longer be read, which hides the rest. The server then sends that again.
        bool is_complete = true;
        std::string problem{};
    };
    Outcome receive(BitReader& in, PacketNumber number);

    /// Before a module goes. Gives what is wrong if the server still replicates one of its classes.
    std::string forget_classes_of(const Package& package);

    /// The newest that any packet carried, and the last packet's.
    std::uint64_t server_tick() const { return server_tick_; }
    std::uint64_t packet_tick() const { return packet_tick_; }
    /// In order of first use.
    const std::vector<ProxySlot>& slots() const { return slots_; }

private:
    ProxySlot& slot_at(Slot index);
    Outcome receive_bunch(BitReader& in, BunchForm form, ProxySlot& slot);
    Outcome receive_part(BitReader& in, ProxySlot& slot);
    void drop_partial(ProxySlot& slot);
    std::vector<const Class*> classes_of_calls(ProxyChannel* channel) const;
    void describe_bunch(const std::vector<const Class*>& call_classes);

    Engine& engine_;
    const ProxyOptions& options_;
    GuidTable& guids_;
    BunchReader reader_;
    BunchApplier applier_;

    std::vector<ProxySlot> slots_;
    /// By slot number: the place in `slots_` plus one, or zero. So a far number costs 4 bytes for each that it skips.
    std::vector<std::uint32_t> places_;
    std::size_t partial_bytes_ = 0;
    std::uint64_t server_tick_ = 0;

    PacketNumber number_ = 0;
    std::uint64_t packet_tick_ = 0;
    ReceivedBunch bunch_;
    TracedBunch traced_;
};

}  // namespace sheaf::detail
