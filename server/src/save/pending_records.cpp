#include "save/pending_records.hpp"

#include <utility>

namespace sheaf::detail {

void PendingRecords::put(SaveRecord record) {
    const auto [place, is_new] = places_.try_emplace(record.id, records_.size());
    if (is_new)
        records_.push_back(std::move(record));
    else
        records_[place->second] = std::move(record);
}

void PendingRecords::add(const SaveBatch& batch) {
    for (const SaveBatch::Change& change : batch.changes) {
        if (change.size == 0)
            put({.id = change.id});
        else
            put({change.id, batch.sections[change.section], std::string(batch.data_of(change))});
    }
}

void PendingRecords::add(PendingRecords later) {
    for (SaveRecord& record : later.records_) put(std::move(record));
}

std::vector<StoredRecord> PendingRecords::overlay(const std::string& section, std::vector<SaveRecord> stored) const {
    std::vector<StoredRecord> result;
    for (SaveRecord& record : stored) {
        if (!places_.contains(record.id)) result.push_back({record.id, std::move(record.data)});
    }
    for (const SaveRecord& record : records_) {
        if (!record.data.empty() && record.section == section) result.push_back({record.id, record.data});
    }
    return result;
}

void PendingRecords::drop_erasures_above(std::uint64_t id) {
    places_.clear();
    for (SaveRecord& record : std::exchange(records_, {})) {
        if (!record.data.empty() || record.id <= id) put(std::move(record));
    }
}

}  // namespace sheaf::detail
