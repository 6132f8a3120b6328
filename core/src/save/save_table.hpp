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
    bool is_root = false;
    bool is_stored = false;
    bool is_temporary = false;  ///< Only a reload needs it.
    std::size_t hash = 0;       ///< Of its last record, if it has a saved field.
    /// The values that were loaded, if today's code did not read all of them.
    std::unique_ptr<SavedValue> unknown{};
    /// Inners that are not in play: unknown or destroyed ones, and those that wait for the game to create them.
    std::vector<SavedObject> waiting{};
};

/// Owns the entries, lists those that have changed, and turns references into ids and back.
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
    /// Gives a restored object its record's id, and resolves the references that have waited for it.
    SaveEntry& bind(Object& object, std::uint64_t id);
    /// Marks the holders of those references as written. Call it once their targets replicate.
    void send_resolved_references();

    std::uint64_t take_id() { return next_id_++; }
    std::uint64_t next_id() const { return next_id_; }
    void reserve_ids(std::uint64_t next) { next_id_ = std::max(next_id_, next); }

    void mark_dirty(SaveEntry& entry);
    void mark_clean(SaveEntry& entry);
    /// Marking entries appends to it.
    const std::vector<SaveEntry*>& dirty() const { return dirty_; }
    /// Call it once each of those has been marked as written.
    void clear_dirty() { dirty_.clear(); }
    /// The entries whose objects have a saved field.
    const std::vector<SaveEntry*>& polled() const { return polled_; }

    /// New entries are `is_temporary` until this is called with false, which forgets those that no save needs.
    void set_reloading(bool is_reloading);

    std::uint64_t id_of(const AnchorPtr& target);
    /// A target that is not in play reads as gone until it is restored. `holder` may be null.
    AnchorPtr target_of(std::uint64_t id, const Object* holder);

private:
    struct Awaited {
        AnchorPtr anchor;
        std::vector<AnchorPtr> holders;
    };
    struct Absent {
        AnchorPtr anchor;
        std::uint64_t id = 0;
    };

    void add_absent(const AnchorPtr& anchor, std::uint64_t id);

    std::unordered_map<std::uint64_t, std::unique_ptr<SaveEntry>> entries_;
    std::vector<SaveEntry*> dirty_;
    std::vector<SaveEntry*> polled_;
    std::unordered_map<std::uint64_t, Awaited> awaited_;
    std::vector<AnchorPtr> resolved_holders_;
    /// The anchors that stand for records which are not in play.
    std::unordered_map<const Anchor*, Absent> absent_;
    std::size_t prune_at_size_ = 64;
    std::uint64_t next_id_ = 1;
    bool is_reloading_ = false;
};

}  // namespace sheaf::detail
