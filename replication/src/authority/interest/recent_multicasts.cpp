#include "authority/interest/recent_multicasts.hpp"

#include <algorithm>
#include <utility>

namespace sheaf::detail {

void RecentMulticasts::forget(const ActorRecord& actor) {
    if (actor.id < newest_by_actor_.size()) newest_by_actor_[actor.id] = 0;
}

std::size_t RecentMulticasts::bits_with(const Entry& entry) const {
    constexpr std::size_t usual_header_bits = 24;
    const Link* last = newest_of(entry.target->actor->id);
    const std::size_t earlier = last != nullptr && last->version == entry.version ? last->bits_so_far : 0;
    return earlier + usual_header_bits + entry.call->arguments.bits.size();
}

bool RecentMulticasts::has_room(const Entry& entry) const {
    constexpr std::size_t most_bits = 1024;
    return bits_with(entry) <= most_bits && (!entry.sequence || reliable_count_ < max_reliable);
}

void RecentMulticasts::add(Entry entry) {
    const ActorId actor = entry.target->actor->id;
    const std::size_t bits = bits_with(entry);
    if (entry.sequence) ++reliable_count_;
    if (actor >= newest_by_actor_.size()) newest_by_actor_.resize(actor + 1);
    const Position previous = std::exchange(newest_by_actor_[actor], first_ + entries_.size());
    entries_.push_back({std::move(entry), actor, previous, bits});
}

std::span<const RecentMulticasts::Entry* const> RecentMulticasts::since(const ActorRecord& actor, Version version) {
    found_.clear();
    for (const Link* each = newest_of(actor.id); each != nullptr && each->version > version;
         each = find(each->previous))
        found_.push_back(each);
    std::ranges::reverse(found_);
    return found_;
}

bool RecentMulticasts::has_any_since(const ActorRecord& actor, Version version) const {
    const Link* newest = newest_of(actor.id);
    return newest != nullptr && newest->version > version;
}

bool RecentMulticasts::has_reliable_since(ActorId actor, Version version) const {
    if (reliable_count_ == 0) return false;
    for (const Link* each = newest_of(actor); each != nullptr && each->version > version; each = find(each->previous)) {
        if (each->sequence) return true;
    }
    return false;
}

void RecentMulticasts::for_each_reliable_since(Version version, FunctionRef<void(ActorId, const Call&)> visit) const {
    if (reliable_count_ == 0) return;
    for (Position position = first_; position < first_ + entries_.size(); ++position) {
        const Link& each = *find(position);
        if (each.sequence && each.version > version && newest_by_actor_[each.actor] != 0) visit(each.actor, *each.call);
    }
}

void RecentMulticasts::forget_through(Version version, Version acked, FunctionRef<void(ActorId)> expire) {
    for (; !empty() && entries_.front().version <= version; entries_.pop_front(), ++first_) {
        const Link& oldest = entries_.front();
        if (!oldest.sequence) continue;
        if (oldest.version > acked && newest_by_actor_[oldest.actor] != 0) expire(oldest.actor);
        --reliable_count_;
    }
}

}  // namespace sheaf::detail
