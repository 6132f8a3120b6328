#pragma once

#include <sheaf/core/detail/saves.hpp>
#include <sheaf/server/save_store.hpp>

#include <span>
#include <unordered_map>
#include <vector>

namespace sheaf::detail {

/// Changes that are not stored yet, with only the latest for each record.
class PendingRecords {
public:
    void add(const SaveBatch& batch);
    void add(PendingRecords later);

    [[nodiscard]] std::span<const SaveRecord> records() const { return records_; }
    /// What the section will hold once these changes are applied to what is `stored` of it.
    [[nodiscard]] std::vector<StoredRecord> overlay(const std::string& section, std::vector<SaveRecord> stored) const;
    /// Forgets the erasures of records above that id.
    void drop_erasures_above(std::uint64_t id);

private:
    void put(SaveRecord record);

    std::vector<SaveRecord> records_;
    std::unordered_map<std::uint64_t, std::size_t> places_;  ///< In `records_`, by id.
};

}  // namespace sheaf::detail
