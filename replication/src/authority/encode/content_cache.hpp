#pragma once

#include "authority/encode/content_encoder.hpp"

#include <cstdint>
#include <vector>

namespace sheaf::detail {

/// Encodes the content of the channels that are not on a shared baseline, once a tick for each key. Only Pack knows
/// which of those fit into a budget, so it asks for each as it goes. Each thread has its own, and all give the same
/// bits.
class ContentCache {
public:
    ContentCache(const EncodeContext& context, WorkCounters& counters) : encoder_(context, counters, false) {}

    /// Call it whenever records may have changed.
    void clear();

    /// The result is valid until the next call.
    const EncodedContent& get(const ActorRecord& actor, const ContentKey& key);
    /// The same with blocks for retained subobjects. No other connection shares it.
    const EncodedContent& get_with(ContentEncoder::Retained retained, const ActorRecord& actor, const ContentKey& key);
    /// It holds the results' bits and lists.
    const ContentEncoder& encoder() const { return encoder_; }

private:
    static constexpr std::uint32_t no_entry = ~std::uint32_t{0};

    struct Entry {
        const ActorRecord* actor = nullptr;
        ContentKey key;
        std::uint32_t next_for_actor = no_entry;
        EncodedContent content;
    };

    ContentEncoder encoder_;
    std::vector<Entry> entries_;
    /// By `ActorId`. `clear` leaves them stale, so each is checked against the entry that it names.
    std::vector<std::uint32_t> newest_entries_;
};

}  // namespace sheaf::detail
