#include "save/save_table.hpp"

#include "base/prune_if_full.hpp"
#include "save/save_rules.hpp"

#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/object/class.hpp>
#include <sheaf/core/subsystem/subsystem.hpp>
#include <sheaf/core/world/level.hpp>

#include <iterator>
#include <ranges>
#include <utility>

namespace sheaf::detail {
namespace {

constexpr std::size_t fewest_anchors_to_prune = 64;

void add_to_list(std::vector<SaveEntry*>& list, SaveEntry& entry, std::uint32_t SaveEntry::* place) {
    if (entry.*place != SaveEntry::unlisted) return;
    entry.*place = static_cast<std::uint32_t>(list.size());
    list.push_back(&entry);
}

void take_off_list(std::vector<SaveEntry*>& list, SaveEntry& entry, std::uint32_t SaveEntry::* place) {
    if (entry.*place == SaveEntry::unlisted) return;
    list.back()->*place = entry.*place;
    list[entry.*place] = list.back();
    list.pop_back();
    entry.*place = SaveEntry::unlisted;
}

void sort_unique(std::vector<std::uint64_t>& ids) {
    std::ranges::sort(ids);
    ids.erase(std::ranges::unique(ids).begin(), ids.end());
}

/// A reload has found no place for these. The ones that the save has stay in it, and it returns whether there are any.
bool keep_stored(std::vector<SavedObject>& waiting) {
    bool has_kept = false;
    for (SavedObject& each : waiting) {
        each.stays_waiting = false;
        if (!each.carried) continue;
        keep_stored(each.inners);
        if (!each.is_stored && each.inners.empty()) continue;
        each.carried.reset();
        each.is_stored = has_kept = true;
    }
    std::erase_if(waiting, [](const SavedObject& each) { return each.carried.has_value(); });
    return has_kept;
}

}  // namespace

SaveTable::~SaveTable() {
    for (const auto& [id, entry] : entries_) {
        SaveView(*entry->object).set_entry(nullptr);
        SaveView(*entry->object).set_reports_writes(false);
    }
}

SaveEntry& SaveTable::ensure(const Object& object) {
    if (SaveEntry* known = SaveView(object).entry()) return *known;
    ensure_earlier_twins(object);
    return add(object);
}

// The objects of one class that an init creates are matched to their records in order. So if the second of two bags
// gets an item, the first needs a record too, or it would get that item after a restart.
void SaveTable::ensure_earlier_twins(const Object& object) {
    const Origin origin = SaveView(object).origin();
    const bool is_matched = object.is_a<Actor>() ? origin == Origin::opening : origin != Origin::gameplay;
    if (!is_matched || object.type().info().has_saved_state() || NetView(object).has_stable_name() ||
        object.is_a<Subsystem>())
        return;
    std::vector<const Object*> twins;
    for (const Object* each = SaveView(object).previous_sibling(); each != nullptr;
         each = SaveView(*each).previous_sibling()) {
        if (&each->type() != &object.type() || SaveView(*each).origin() != origin || NetView(*each).has_stable_name())
            continue;
        if (SaveView(*each).entry() != nullptr) break;
        if (!each->is_destroying()) twins.push_back(each);
    }
    for (const Object* each : twins | std::views::reverse) add(*each);
}

SaveEntry& SaveTable::add(const Object& object) {
    const std::uint64_t id = take_id();
    SaveEntry& entry = *(entries_[id] = std::make_unique<SaveEntry>());
    entry.object = const_cast<Object*>(&object);
    entry.table = this;
    entry.id = entry.order = id;
    entry.is_temporary = is_reloading_;
    entry.had_player = retired_id(object) != 0;
    SaveView(object).set_entry(&entry);
    if (object.type().info().has_saved_fields) add_to_list(polled_, entry, &SaveEntry::polled_place);
    mark_dirty(entry);
    return entry;
}

void SaveTable::forget(SaveEntry& entry) {
    take_off_list(dirty_, entry, &SaveEntry::dirty_place);
    take_off_list(polled_, entry, &SaveEntry::polled_place);
    SaveView(*entry.object).set_entry(nullptr);
    SaveView(*entry.object).set_reports_writes(false);
    // The erase frees the entry, so its key must not refer into it.
    const std::uint64_t id = entry.id;
    entries_.erase(id);
}

void SaveTable::retire(SaveEntry& entry) {
    for (const AnchorPtr& anchor : SaveView(*entry.object).anchors()) {
        if (anchor.get() != nullptr) add_absent(anchor, entry.id);
    }
    if (const auto absent = absent_.find(entry.id); absent != absent_.end())
        absent->second.referrers = std::move(entry.referrers);
    forget(entry);
}

bool SaveTable::bind(Object& object, std::uint64_t id) {
    SaveEntry& entry = SaveView(object).entry() != nullptr ? *SaveView(object).entry() : add(object);
    if (entries_.contains(id)) return false;
    // Their records have the id that it had until now.
    for (const std::uint64_t referrer : entry.referrers) {
        if (const auto live = entries_.find(referrer); live != entries_.end()) mark_dirty(*live->second);
    }
    auto node = entries_.extract(entry.id);
    entry.id = node.key() = id;
    entries_.insert(std::move(node));
    const auto absent = absent_.find(id);
    if (absent == absent_.end()) return true;
    std::ranges::copy(std::exchange(absent->second.referrers, {}), std::back_inserter(waiting_referrers_));
    const auto is_held = [](const AnchorPtr& each) { return each.get()->users > 1; };
    // A reload has just written every entry.
    if (!is_reloading_ && std::ranges::any_of(absent->second.anchors, is_held)) suspect_unwritten();
    return true;
}

std::vector<Object*> SaveTable::take_waiting_referrers() {
    if (std::exchange(suspects_unwritten_, false)) {
        // What has stayed behind at a logout must not get its player back, whose record has a copy of it.
        const auto suspect = [&](const SaveEntry* entry) {
            if (retired_id(*entry->object) == 0 || can_come_back(*entry->object))
                waiting_referrers_.push_back(entry->id);
        };
        std::ranges::for_each(dirty_, suspect);
        std::ranges::for_each(polled_, suspect);
    }
    sort_unique(waiting_referrers_);
    std::vector<Object*> referrers;
    for (const std::uint64_t id : std::exchange(waiting_referrers_, {})) {
        if (const auto live = entries_.find(id); live != entries_.end()) referrers.push_back(live->second->object);
    }
    return referrers;
}

void SaveTable::mark_dirty(SaveEntry& entry) {
    SaveView(*entry.object).set_reports_writes(false);
    add_to_list(dirty_, entry, &SaveEntry::dirty_place);
}

void SaveTable::mark_clean(SaveEntry& entry) {
    take_off_list(dirty_, entry, &SaveEntry::dirty_place);
    SaveView(*entry.object).set_reports_writes(true);
}

void SaveTable::set_reloading(bool is_reloading) {
    is_reloading_ = is_reloading;
    if (is_reloading) return;
    std::vector<SaveEntry*> unneeded;
    for (const auto& [id, entry] : entries_) {
        if (keep_stored(entry->waiting)) {
            entry->has_moved = true;
            mark_dirty(*entry);
        }
        const Object& object = *entry->object;
        const bool is_needed = entry->is_root || entry->is_stored || !entry->waiting.empty() ||
                               object.type().info().has_saved_state() || object.is_a<Level>();
        if (std::exchange(entry->is_temporary, false) && !is_needed) unneeded.push_back(entry.get());
    }
    for (SaveEntry* entry : unneeded) forget(*entry);
}

std::uint64_t SaveTable::id_of(const AnchorPtr& target, const SaveEntry& referrer) {
    const Object* object = target.object();
    SaveEntry* entry = object != nullptr ? SaveView(*object).entry() : nullptr;
    // What stays behind at a logout returns from its player's record, even if it has had a new entry since.
    if (entry == nullptr || (entry->had_player && !is_reloading_ && !can_come_back(*object))) {
        if (const auto absent = absent_ids_.find(target.get()); absent != absent_ids_.end()) {
            add_referrer(has_returned(target) ? waiting_referrers_ : absent_.at(absent->second).referrers, &referrer);
            return absent->second;
        }
    }
    if (entry == nullptr) {
        if (object == nullptr || NetView(*object).is_class_default() || object->is_a<Package>()) return 0;
        entry = &ensure(*object);
    }
    if (entry->is_root && !entry->is_stored) mark_dirty(*entry);
    add_referrer(entry->referrers, &referrer);
    return entry->id;
}

AnchorPtr SaveTable::target_of(std::uint64_t id, const SaveEntry* referrer) {
    if (const auto live = entries_.find(id); live != entries_.end()) {
        add_referrer(live->second->referrers, referrer);
        return AnchorPtr::of(live->second->object);
    }
    // The anchor of a retired object leads to that object until it ends.
    const auto known = absent_.find(id);
    if (known == absent_.end() || known->second.anchors.back().object() != nullptr)
        add_absent(AnchorPtr::make_gone(), id);
    Absent& absent = absent_.at(id);
    add_referrer(absent.referrers, referrer);
    return absent.anchors.back();
}

bool SaveTable::has_returned(const AnchorPtr& target) const {
    const auto absent = absent_ids_.find(target.get());
    return absent != absent_ids_.end() && entries_.contains(absent->second) &&
           (target.object() == nullptr || target.object()->is_destroying());
}

std::uint64_t SaveTable::retired_id(const Object& object) const {
    const auto absent = absent_ids_.find(SaveView(object).anchors().front().get());
    return absent != absent_ids_.end() ? absent->second : 0;
}

void SaveTable::mark_former_referrers_dirty(const Object& object) {
    const auto absent = absent_.find(retired_id(object));
    if (absent == absent_.end()) return;
    for (const std::uint64_t referrer : absent->second.referrers) {
        if (const auto live = entries_.find(referrer); live != entries_.end()) mark_dirty(*live->second);
    }
}

void SaveTable::add_referrer(std::vector<std::uint64_t>& referrers, const SaveEntry* referrer) const {
    if (referrer == nullptr || (!referrers.empty() && referrers.back() == referrer->id)) return;
    prune_if_full(referrers, [&] {
        sort_unique(referrers);
        std::erase_if(referrers, [&](std::uint64_t id) { return !entries_.contains(id); });
    });
    referrers.push_back(referrer->id);
}

void SaveTable::add_absent(const AnchorPtr& anchor, std::uint64_t id) {
    if (absent_ids_.size() >= prune_at_size_) forget_unused_anchors();
    // An object that has stayed in the world after one logout may be retired again, under another id.
    if (const auto earlier = absent_ids_.find(anchor.get()); earlier != absent_ids_.end()) {
        std::vector<AnchorPtr>& anchors = absent_.at(earlier->second).anchors;
        std::erase_if(anchors, [&](const AnchorPtr& each) { return each.get() == anchor.get(); });
        if (anchors.empty()) absent_.erase(earlier->second);
    }
    absent_ids_[anchor.get()] = id;
    absent_[id].anchors.push_back(anchor);
}

void SaveTable::forget_unused_anchors() {
    std::erase_if(absent_ids_, [](const auto& each) { return each.first->users == 1; });
    for (auto& [id, absent] : absent_)
        std::erase_if(absent.anchors, [](const AnchorPtr& each) { return each.get()->users == 1; });
    std::erase_if(absent_, [](const auto& each) { return each.second.anchors.empty(); });
    prune_at_size_ = std::max(fewest_anchors_to_prune, 2 * absent_ids_.size());
}

}  // namespace sheaf::detail
