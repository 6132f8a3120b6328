#include "save/save_table.hpp"

#include "base/prune_if_full.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/object/class.hpp>

#include <iterator>
#include <utility>

namespace sheaf::detail {
namespace {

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

/// Clients were sent null for the reference that has now resolved.
void send_references_again(Object& holder) {
    const std::vector<Property>& properties = holder.type().info().properties;
    for (std::size_t index = 0; index < properties.size(); ++index) {
        if (properties[index].kind == PropertyKind::number) continue;
        if (properties[index].is_container()) properties[index].container(holder).drop_edits();
        mark_property_dirty(holder, index);
    }
    if (auto* actor = cast<Actor>(&holder))
        ActorAccess::restore_owner(*actor, Ref(ActorAccess::owner_reference(*actor)));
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
    const std::uint64_t id = take_id();
    SaveEntry& entry = *(entries_[id] = std::make_unique<SaveEntry>());
    entry.object = const_cast<Object*>(&object);
    entry.table = this;
    entry.id = entry.order = id;
    entry.is_temporary = is_reloading_;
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
    entries_.erase(std::uint64_t{entry.id});
}

void SaveTable::retire(SaveEntry& entry) {
    for (const AnchorPtr& anchor : SaveView(*entry.object).anchors()) {
        if (anchor.get() != nullptr) add_absent(anchor, entry.id);
    }
    forget(entry);
}

SaveEntry& SaveTable::bind(Object& object, std::uint64_t id) {
    SaveEntry& entry = ensure(object);
    // A damaged save may give two objects one id. The second then keeps its new one.
    if (!entries_.contains(id)) {
        auto node = entries_.extract(entry.id);
        entry.id = node.key() = id;
        entries_.insert(std::move(node));
    }
    const auto awaited = awaited_.extract(id);
    if (!awaited) return entry;
    Anchor& anchor = *awaited.mapped().anchor.get();
    absent_.erase(&anchor);
    anchor.object = &object;
    anchor.gone = false;
    NetView(object).adopt_anchor(awaited.mapped().anchor);
    std::ranges::copy(awaited.mapped().holders, std::back_inserter(resolved_holders_));
    return entry;
}

void SaveTable::send_resolved_references() {
    for (const AnchorPtr& holder : std::exchange(resolved_holders_, {})) {
        if (holder.object() != nullptr) send_references_again(*holder.object());
    }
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
        std::erase_if(entry->waiting, [](const SavedObject& each) { return each.carried.has_value(); });
        for (SavedObject& each : entry->waiting) each.stays_waiting = false;
        if (std::exchange(entry->is_temporary, false) && !entry->is_root && !entry->is_stored &&
            !entry->object->type().info().has_saved_state())
            unneeded.push_back(entry.get());
    }
    for (SaveEntry* entry : unneeded) forget(*entry);
}

std::uint64_t SaveTable::id_of(const AnchorPtr& target) {
    const Object* object = target.object();
    if (object != nullptr && SaveView(*object).entry() != nullptr) return SaveView(*object).entry()->id;
    if (const auto absent = absent_.find(target.get()); absent != absent_.end()) return absent->second.id;
    if (object == nullptr || NetView(*object).is_class_default() || object->is_a<Package>()) return 0;
    return ensure(*object).id;
}

AnchorPtr SaveTable::target_of(std::uint64_t id, const Object* holder) {
    if (const auto live = entries_.find(id); live != entries_.end()) return AnchorPtr::of(live->second->object);
    if (!awaited_.contains(id)) {
        const AnchorPtr anchor = AnchorPtr::make_gone();
        add_absent(anchor, id);
        awaited_[id].anchor = anchor;
    }
    Awaited& awaited = awaited_.at(id);
    if (holder != nullptr && (awaited.holders.empty() || awaited.holders.back().object() != holder)) {
        prune_if_full(awaited.holders, [&] {
            std::erase_if(awaited.holders, [](const AnchorPtr& each) { return each.object() == nullptr; });
        });
        awaited.holders.push_back(AnchorPtr::of(holder));
    }
    return awaited.anchor;
}

void SaveTable::add_absent(const AnchorPtr& anchor, std::uint64_t id) {
    if (absent_.size() >= prune_at_size_) {
        // Only these two tables still hold such an anchor.
        std::erase_if(awaited_, [](const auto& each) { return each.second.anchor.get()->users == 2; });
        std::erase_if(absent_, [](const auto& each) { return each.first->users == 1; });
        prune_at_size_ = std::max(prune_at_size_, 2 * absent_.size());
    }
    absent_[anchor.get()] = {anchor, id};
}

}  // namespace sheaf::detail
