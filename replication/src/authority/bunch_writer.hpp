#pragma once

#include "authority/content_cache.hpp"
#include "authority/interest.hpp"
#include "authority/link.hpp"

#include <memory>
#include <vector>

namespace sheaf::detail {

/// Puts what is per connection, the header, exports and calls, around an actor's shared content.
class BunchWriter {
public:
    BunchWriter(PackageMap& package_map, RecordTable& records, Interest& interest, ContentCache& contents,
                bool is_tracing)
        : package_map_(package_map),
          records_(records),
          interest_(interest),
          contents_(contents),
          is_tracing_(is_tracing) {}

    /// The longest bunch, or part, that fits into any packet of the link.
    static std::size_t capacity_bits(const Link& link);

    /// What a packet has said once, an export or a shape, it does not say again.
    void start_packet();
    void request_channels();

    /// For a channel with no pinned bunch. Valid until other content is asked for.
    const EncodedContent& content_for(const Link& link, Slot slot) {
        const Channel& channel = link.channels[slot];
        return contents_.get(*channel.actor, {link.channels.baseline(slot), channel.audience, channel.audience_unacked,
                                              channel.was_sent});
    }

    /// These append a bunch and note it in the packet's record. If that would take more than `room` bits, they return
    /// false and leave no trace but in `out`, which the caller cuts back.
    bool write_update(BitWriter& out, std::size_t room, Link& link, Slot slot, const EncodedContent& content);
    bool write_bare_close(BitWriter& out, std::size_t room, Link& link, Slot slot);
    void set_tracing(bool is_tracing) { is_tracing_ = is_tracing; }
    /// While tracing, a description of the bunch that was last written.
    TracedBunch& traced() { return traced_; }

    /// Freezes all that the channel has to say into a pinned bunch.
    void pin(Link& link, Slot slot);
    /// At the end of a commit: gives up a pinned bunch that holds what its client may no longer see, and pins what a
    /// close would otherwise lose.
    void review(Link& link, Slot slot);

    /// Of the last plain bunch in the packet.
    std::uint64_t last_shape = 0;

private:
    bool write_plain(BitWriter& out, std::size_t room, const EncodedContent& content);
    bool write_general(BitWriter& out, std::size_t room, Link& link, const Channel& channel,
                       const EncodedContent& content);
    /// The header, which a sibling bunch lacks, and the exports.
    void write_head(BitWriter& out, Link& link, const Channel& channel, const EncodedContent& content, GuidSet& written,
                    std::vector<NetGuid>& exported, bool is_sibling = false);
    void write_exports(BitWriter& out, const Link& link, const Channel& channel, std::span<const NeededExport> needed,
                       GuidSet& written, std::vector<NetGuid>& exported);
    bool may_export(const Link& link, const Channel& channel, NetGuid target);
    void take_back_exports(std::vector<NetGuid>& exported, std::size_t kept);

    void start_trace(const TracedBunch* content);
    void start_calls(const EncodedContent& content);
    bool add_call(CallSequence& calls, const ActorRecord& actor, const SharedCall& shared,
                  std::optional<std::uint64_t> sequence, std::size_t room);

    PackageMap& package_map_;
    RecordTable& records_;
    Interest& interest_;
    ContentCache& contents_;
    bool is_tracing_;

    GuidSet in_packet_;
    std::vector<ActorRecord*> wanted_;
    LastOpen last_open_;
    Content bare_content_;
    BitWriter calls_;
    /// While a bunch is being pinned: its parting objects, and the large arguments that `calls_` leaves out.
    std::vector<const PartingObject*> parting_;
    std::optional<std::vector<Splice>> call_splices_;
    std::vector<NeededExport> call_exports_;
    std::vector<const Export*> chain_;
    TracedBunch traced_;
};

}  // namespace sheaf::detail
