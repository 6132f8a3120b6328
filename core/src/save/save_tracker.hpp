#pragma once

#include "save/left_behind.hpp"
#include "save/save_table.hpp"

#include <sheaf/core/detail/saves.hpp>

#include <memory>
#include <string>

namespace sheaf::detail {

/// Turns what happens to live objects into changes of the save.
class SaveTracker {
public:
    explicit SaveTracker(SaveTable& table) : table_(table) {}

    /// The object heads a section. It gets a record once something inside it has one.
    SaveEntry& make_root(const Object& object, std::string section);

    void on_created(const Object& object);
    /// The first write to a property since its entry was clean.
    void on_written(const Object& object, std::size_t property);
    /// Its groups, relevance or visibility have changed.
    void on_state_changed(const Object& object);
    /// It has a new outer or owning connection.
    void on_moved(const Object& object);
    /// It is about to be freed, or to stop being a placed actor.
    void on_ending(const Object& object);
    /// Its record is about to leave play, before the default subobjects that were destroyed in this tick are freed.
    void on_leaving(const Object& object);

    /// Counts the `saved()` objects that have been created.
    [[nodiscard]] std::uint64_t saved_creations() const { return saved_creations_; }
    /// Takes a record that is not in play out of the save, with all inside it. It may lie at any depth in `waiting`.
    void erase_waiting(std::vector<SavedObject>& waiting, std::uint64_t id);
    /// Says that an inner which `outer` would make again is gone.
    void add_tombstone(const Object& outer, const Class& type, const std::string& name);

    /// Writes the dirty entries, and with `polls_fields` also those whose saved fields have changed.
    void write_changes(bool polls_fields);
    void write_record(std::uint64_t id, const std::string& section, std::string_view data);
    /// Drops the changes that later ones have replaced, so that a server that seldom saves does not keep them all.
    void compact_batch();
    SaveBatch take_batch();

    LeftBehind left_behind;

private:
    void place(SaveEntry& entry);
    void place_inside(const Object& object);
    /// False if a member has thrown.
    bool write_entry(SaveEntry& entry);
    void write_waiting(const SavedObject& saved, std::uint64_t outer, const std::string& section);
    /// The record is what follows `offset` in the batch's bytes.
    void add_change(std::uint64_t id, const std::string& section, std::size_t offset);
    void erase_records(SaveEntry& entry);
    void erase_records(const std::vector<SavedObject>& waiting);

    SaveTable& table_;
    SaveBatch batch_;
    std::size_t compact_at_size_ = 0;
    std::uint64_t saved_creations_ = 0;
};

}  // namespace sheaf::detail
