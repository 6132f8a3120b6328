#include "save/save_tracker.hpp"

#include "save/object_values.hpp"
#include "save/save_rules.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/world/level.hpp>

#include <algorithm>
#include <ranges>
#include <unordered_set>
#include <utility>

namespace sheaf::detail {
namespace {

constexpr std::size_t fewest_changes_to_compact = 4096;

void prefetch_start([[maybe_unused]] const void* address, [[maybe_unused]] std::size_t lines) {
#ifdef __GNUC__
    for (std::size_t line = 0; line < lines; ++line) __builtin_prefetch(static_cast<const char*>(address) + 64 * line);
#endif
}

/// Whether a level file or a class would make it again, and the save must say that it is gone.
bool needs_tombstone(const Object& object) {
    if (!NetView(object).has_stable_name() || NetView(object).is_class_default() || is_engine_managed(object.type()))
        return false;
    if (const SaveEntry* entry = SaveView(object).entry()) return !entry->has_tombstone;
    return is_static(object) || SaveView(*object.outer()).entry() != nullptr;
}

}  // namespace

SaveEntry& SaveTracker::make_root(const Object& object, std::string section) {
    SaveEntry& entry = table_.ensure(object);
    entry.section = std::make_shared<const std::string>(std::move(section));
    entry.is_root = true;
    entry.needs_placing = false;
    table_.mark_clean(entry);
    return entry;
}

void SaveTracker::on_created(const Object& object) {
    const ClassInfo& info = object.type().info();
    if (!info.has_saved_state() || NetView(object).is_class_default()) return;
    table_.ensure(object);
    if (!info.is_saved || NetView(object).has_stable_name()) return;
    ++saved_creations_;
    // If it is gone by the next save, the outer's record keeps the outer's setup from making it again.
    if (!object.is_a<Actor>() && !object.outer()->is_a<Package>()) table_.ensure(*object.outer());
}

void SaveTracker::on_written(const Object& object, std::size_t property) {
    if (object.type().info().properties[property].is_saved) table_.mark_dirty(*SaveView(object).entry());
}

void SaveTracker::on_state_changed(const Object& object) {
    if (SaveEntry* entry = SaveView(object).entry()) table_.mark_dirty(*entry);
}

void SaveTracker::on_moved(const Object& object) {
    if (SaveEntry* entry = SaveView(object).entry(); entry != nullptr && !object.is_a<Actor>())
        entry->order = table_.take_id();
    place_inside(object);
}

void SaveTracker::place_inside(const Object& object) {
    // What stays in the world after its player's logout has lost its entry.
    if (object.type().info().has_saved_state() && !object.is_destroying()) table_.ensure(object);
    if (SaveEntry* entry = SaveView(object).entry()) {
        entry->needs_placing = true;
        table_.mark_dirty(*entry);
    }
    left_behind.on_moved(object);
    for_each_inner(object, [this](const Object& inner) { place_inside(inner); });
}

void SaveTracker::on_ending(const Object& object) {
    if (needs_tombstone(object) && !object.outer()->is_destroying())
        add_tombstone(*object.outer(), object.type(), object.name());
    left_behind.on_ending(object);
    SaveEntry* entry = SaveView(object).entry();
    if (entry == nullptr || !object.is_destroying()) return;
    erase_records(*entry);
    table_.forget(*entry);
}

void SaveTracker::on_leaving(const Object& object) {
    for_each_inner(object, [&](const Object& inner) {
        if (!Lifecycle::is_unlisted(inner))
            on_leaving(inner);
        else if (needs_tombstone(inner))
            add_tombstone(object, inner.type(), inner.name());
    });
}

void SaveTracker::add_tombstone(const Object& outer, const Class& type, const std::string& name) {
    SaveEntry& holder = table_.ensure(outer);
    // A default subobject ends a second time when its actor stops being a placed one.
    const auto is_its = [&](const SavedObject& each) {
        return each.is_destroyed && !each.carried && each.name == name;
    };
    if (!name.empty() && !type.derives_from<Actor>() && std::ranges::any_of(holder.waiting, is_its)) return;
    SavedObject tombstone{.id = table_.take_id(), .is_destroyed = true, .class_name = type.class_name(), .name = name};
    SavedEncoder(tombstone.values).put(SavedValue());
    if (!holder.is_stored) table_.mark_dirty(holder);
    if (holder.section) write_waiting(tombstone, holder.id, *holder.section);
    holder.waiting.push_back(std::move(tombstone));
}

void SaveTracker::erase_waiting(std::vector<SavedObject>& waiting, std::uint64_t id) {
    const auto found = std::ranges::find(waiting, id, &SavedObject::id);
    if (found == waiting.end()) {
        for (SavedObject& each : waiting) erase_waiting(each.inners, id);
        return;
    }
    batch_.changes.push_back({id});
    erase_records(found->inners);
    waiting.erase(found);
}

void SaveTracker::place(SaveEntry& entry) {
    if (!entry.needs_placing) return;
    const Object& object = *entry.object;
    const bool comes_back = can_come_back(object);
    entry.needs_placing = false;
    if (!comes_back) {
        erase_records(entry);
        entry.section = nullptr;
        return warn_of_lost_members(object);
    }
    if (entry.had_player && !entry.is_stored) table_.mark_former_referrers_dirty(object);
    SaveEntry& outer = table_.ensure(*saved_outer_of(object));
    place(outer);
    if (!outer.is_stored) table_.mark_dirty(outer);
    entry.had_player = entry.had_player || (object.is_a<Actor>() && outer.is_root);
    entry.has_moved = entry.has_moved || entry.outer != outer.id || entry.section != outer.section;
    entry.outer = outer.id;
    entry.section = outer.section;
}

void SaveTracker::write_changes(bool polls_fields) {
    if (polls_fields) {
        for (SaveEntry* entry : table_.polled()) {
            if (entry->section) table_.mark_dirty(*entry);
        }
    }
    constexpr std::size_t usual_record_bytes = 192;
    if (batch_.changes.empty()) {
        batch_.changes.reserve(table_.dirty().size() + 1);
        batch_.bytes.reserve(usual_record_bytes * (table_.dirty().size() + 1));
    }
    std::vector<SaveEntry*> failed;
    // The objects are scattered and cold, so each is loaded a few turns ahead, and its entry before that.
    constexpr std::size_t ahead = 8;
    const std::vector<SaveEntry*>& dirty = table_.dirty();
    for (std::size_t index = 0; index < dirty.size(); ++index) {  // NOLINT(modernize-loop-convert): it grows meanwhile
        if (index + 2 * ahead < dirty.size()) prefetch_start(dirty[index + 2 * ahead], 3);
        if (index + ahead < dirty.size()) prefetch_start(dirty[index + ahead]->object, 6);
        SaveEntry& entry = *dirty[index];
        place(entry);
        if (entry.section && !write_entry(entry)) failed.push_back(&entry);
        entry.dirty_place = SaveEntry::unlisted;
        SaveView(*entry.object).set_reports_writes(entry.section != nullptr);
    }
    table_.clear_dirty();
    for (SaveEntry* entry : failed) table_.mark_dirty(*entry);
}

bool SaveTracker::write_entry(SaveEntry& entry) {
    const Object& object = *entry.object;
    const bool has_moved = std::exchange(entry.has_moved, false);
    if (has_moved) {
        for (const SavedObject& each : entry.waiting) write_waiting(each, entry.id, *entry.section);
    }
    const std::size_t offset = batch_.bytes.size();
    write_record_head(batch_.bytes, {entry.outer, entry.order, SaveView(object).origin(), false,
                                     object.type().class_name(), NetView(object).stable_name()});
    const bool is_whole = write_values(batch_.bytes, entry, Members::saved, table_);
    const bool is_polled = entry.polled_place != SaveEntry::unlisted;
    const std::size_t hash = is_polled ? hash_of_record(std::string_view(batch_.bytes).substr(offset)) : 0;
    // The last whole record is better than one whose members are of different ages, unless it stands in the wrong
    // place.
    const bool is_newer = is_whole && (!is_polled || hash != entry.hash);
    if (is_newer || has_moved || !entry.is_stored) {
        entry.is_stored = true;
        entry.hash = hash;
        add_change(entry.id, *entry.section, offset);
    } else {
        batch_.bytes.resize(offset);
    }
    return is_whole;
}

void SaveTracker::write_waiting(const SavedObject& saved, std::uint64_t outer, const std::string& section) {
    if (saved.carried) return;
    const std::size_t offset = batch_.bytes.size();
    write_record_head(batch_.bytes, saved.head(outer));
    batch_.bytes += saved.values;
    add_change(saved.id, section, offset);
    for (const SavedObject& inner : saved.inners) write_waiting(inner, saved.id, section);
}

void SaveTracker::write_record(std::uint64_t id, const std::string& section, std::string_view data) {
    batch_.bytes += data;
    add_change(id, section, batch_.bytes.size() - data.size());
}

void SaveTracker::add_change(std::uint64_t id, const std::string& section, std::size_t offset) {
    if (batch_.sections.empty() || batch_.sections.back() != section) batch_.sections.push_back(section);
    batch_.changes.push_back({id, batch_.sections.size() - 1, offset, batch_.bytes.size() - offset});
}

void SaveTracker::erase_records(SaveEntry& entry) {
    if (std::exchange(entry.is_stored, false)) batch_.changes.push_back({entry.id});
    erase_records(entry.waiting);
}

void SaveTracker::erase_records(const std::vector<SavedObject>& waiting) {
    for (const SavedObject& each : waiting) {
        batch_.changes.push_back({each.id});
        erase_records(each.inners);
    }
}

void SaveTracker::compact_batch() {
    if (batch_.changes.size() < std::max(compact_at_size_, fewest_changes_to_compact)) return;
    const SaveBatch old = std::exchange(batch_, {});
    std::unordered_set<std::uint64_t> seen;
    for (const SaveBatch::Change& change : old.changes | std::views::reverse) {
        if (!seen.insert(change.id).second) continue;
        if (change.size == 0)
            batch_.changes.push_back({change.id});
        else
            write_record(change.id, old.sections[change.section], old.data_of(change));
    }
    compact_at_size_ = 2 * batch_.changes.size();
}

SaveBatch SaveTracker::take_batch() {
    compact_at_size_ = 0;
    return std::exchange(batch_, {});
}

}  // namespace sheaf::detail
