#include "authority/encode/content_cache.hpp"

#include <bit>

namespace sheaf::detail {

void ContentCache::clear() {
    entries_.clear();
    encoder_.clear();
}

const EncodedContent& ContentCache::get(const ActorRecord& actor, const ContentKey& key) {
    const ContentKey simplified = key.simplified_for(actor);
    if (actor.id >= newest_entries_.size()) newest_entries_.resize(std::bit_ceil(std::size_t{actor.id} + 1), no_entry);
    std::uint32_t& newest = newest_entries_[actor.id];
    if (newest >= entries_.size() || entries_[newest].actor != &actor) newest = no_entry;
    for (std::uint32_t index = newest; index != no_entry; index = entries_[index].next_for_actor) {
        if (entries_[index].key == simplified) return entries_[index].content;
    }
    entries_.push_back({&actor, simplified, newest, encoder_.encode(actor, simplified)});
    newest = static_cast<std::uint32_t>(entries_.size() - 1);
    return entries_.back().content;
}

const EncodedContent& ContentCache::get_with(ContentEncoder::Retained retained, const ActorRecord& actor,
                                             const ContentKey& key) {
    return entries_.emplace_back(Entry{.content = encoder_.encode(actor, key.reopened_for(actor), retained)}).content;
}

}  // namespace sheaf::detail
