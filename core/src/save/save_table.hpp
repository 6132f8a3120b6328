#pragma once

#include "save/save_view.hpp"
#include "save/saved_object.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace sheaf::detail {

class SaveTable;

/// What a save knows of a live object: one that has saved state, holds such an object, or is referred to by one.
struct SaveEntry {
    static constexpr std::uint32_t unlisted = ~std::uint32_t{0};

    Object* object = nullptr;
    SaveTable* table = nullptr;
    std::uint64_t id = 0;
    std::uint64_t outer = 0;
    std::uint64_t order = 0;
    std::shared_ptr<const std::string> section{};  ///< Null if the object cannot come back where it is.
    std::uint32_t dirty_place = unlisted;
    std::uint32_t polled_place = unlisted;
    bool needs_placing = true;  ///< `outer` and `section` may be out of date.
    bool has_moved = false;     ///< The stored records of it and of `waiting` have another outer or section.
    bool is_root = false;
    bool is_stored = false;
    bool is_temporary = false;   ///< Only a reload needs it.
    bool had_player = false;     ///< It is or was one of a player's actors.
    bool has_tombstone = false;  ///< It was destroyed before the save was loaded, and ends again now.
    std::size_t hash = 0;        ///< Of its last record, if it has a saved field.
    /// The ids of the objects whose records refer to it. Some may be repeated or out of date.
    std::vector<std::uint64_t> referrers{};
    /// The values that were loaded, if today's code did not read all of them.
    std::unique_ptr<SavedValue> unknown{};
    /// Its saved values as last written or loaded, if a member may throw. That member then keeps its value from here.
    std::string last_values{};
    /// Inners that are not in play: unknown or destroyed ones, and those that wait for the game to create them.
    std::vector<SavedObject> waiting{};
};

/// Owns the entries, lists those that have changed, and turns references into ids and back.
///
/// A reference to an object that is in the save but not in play, such as a player who has logged out, is gone like any
/// other. The table remembers the id for which its anchor stands. When that id returns, the saved members that hold
/// such an anchor are assigned anew. The anchor itself stays gone, so no other `Ref` comes back to life unseen.
class SaveTable {
public:
    SaveTable() = default;
    SaveTable(const SaveTable&) = delete;
    SaveTable& operator=(const SaveTable&) = delete;
    ~SaveTable();

    /// A new entry is dirty.
    SaveEntry& ensure(const Object& object);
    void forget(SaveEntry& entry);
    /// The same for an object that leaves play but stays in the save, so that references to it keep its id.
    void retire(SaveEntry& entry);
    /// Gives a restored object its record's id, and returns false if another object has that already.
    bool bind(Object& object, std::uint64_t id);
    /// The live objects that may hold a reference for which `has_returned` is true now.
    std::vector<Object*> take_waiting_referrers();
    /// Only writing an entry tells what it refers to. So this has those that may have changed since count among them.
    void suspect_unwritten() { suspects_unwritten_ = true; }

    [[nodiscard]] bool is_in_play(std::uint64_t id) const { return entries_.contains(id); }

    std::uint64_t take_id() { return next_id_++; }
    [[nodiscard]] std::uint64_t next_id() const { return next_id_; }
    void reserve_ids(std::uint64_t next) { next_id_ = std::max(next_id_, next); }

    void mark_dirty(SaveEntry& entry);
    void mark_clean(SaveEntry& entry);
    /// Marking entries appends to it.
    [[nodiscard]] const std::vector<SaveEntry*>& dirty() const { return dirty_; }
    /// Call it once each of those has been marked as written.
    void clear_dirty() { dirty_.clear(); }
    /// The entries whose objects have a saved field.
    [[nodiscard]] const std::vector<SaveEntry*>& polled() const { return polled_; }

    /// New entries are `is_temporary` until this is called with false, which forgets those that no save needs.
    void set_reloading(bool is_reloading);
    [[nodiscard]] bool is_reloading() const { return is_reloading_; }

    /// For a reference that `referrer` holds. Zero if the target is null, destroyed or part of a class.
    std::uint64_t id_of(const AnchorPtr& target, const SaveEntry& referrer);
    /// The reverse. A target that is not in play reads as gone. `referrer` may be null.
    AnchorPtr target_of(std::uint64_t id, const SaveEntry* referrer);
    /// Whether the reference stands for an object that has left play and has been restored since.
    [[nodiscard]] bool has_returned(const AnchorPtr& target) const;
    /// The id under which a live object was retired, or zero.
    [[nodiscard]] std::uint64_t retired_id(const Object& object) const;
    /// For a retired object that is saved under a new id, since their records have the one that it was retired with.
    void mark_former_referrers_dirty(const Object& object);

private:
    /// A record that is not in play, and to which references remain.
    struct Absent {
        std::vector<AnchorPtr> anchors;
        std::vector<std::uint64_t> referrers;
    };

    SaveEntry& add(const Object& object);
    void ensure_earlier_twins(const Object& object);
    void add_referrer(std::vector<std::uint64_t>& referrers, const SaveEntry* referrer) const;
    void add_absent(const AnchorPtr& anchor, std::uint64_t id);
    void forget_unused_anchors();

    std::unordered_map<std::uint64_t, std::unique_ptr<SaveEntry>> entries_;
    std::vector<SaveEntry*> dirty_;
    std::vector<SaveEntry*> polled_;
    std::unordered_map<std::uint64_t, Absent> absent_;
    std::unordered_map<const Anchor*, std::uint64_t> absent_ids_;  ///< For the anchors in `absent_`.
    std::vector<std::uint64_t> waiting_referrers_;
    std::size_t prune_at_size_ = 0;
    std::uint64_t next_id_ = 1;
    bool is_reloading_ = false;
    bool suspects_unwritten_ = false;
};

}  // namespace sheaf::detail
