#include <sheaf/server/save_store.hpp>

#include <map>
#include <mutex>
#include <unordered_map>

namespace sheaf {
namespace {

class MemoryStore final : public SaveStore {
public:
    Result<std::vector<SaveRecord>> read(const std::string& section) override {
        const std::lock_guard lock(mutex_);
        std::vector<SaveRecord> records;
        if (const auto found = sections_.find(section); found != sections_.end()) {
            for (const auto& [id, data] : found->second) records.push_back({id, section, data});
        }
        return records;
    }

    Result<void> write(std::span<const SaveRecord> records) override {
        const std::lock_guard lock(mutex_);
        for (const SaveRecord& record : records) {
            if (const auto old = section_of_.extract(record.id)) old.mapped()->erase(record.id);
            if (record.data.empty()) continue;
            Section& section = sections_[record.section];
            section[record.id] = record.data;
            section_of_[record.id] = &section;
        }
        return {};
    }

private:
    using Section = std::map<std::uint64_t, std::string>;

    std::mutex mutex_;
    std::map<std::string, Section> sections_;
    std::unordered_map<std::uint64_t, Section*> section_of_;
};

}  // namespace

SaveStore::~SaveStore() = default;

std::shared_ptr<SaveStore> make_memory_save_store() {
    return std::make_shared<MemoryStore>();
}

}  // namespace sheaf
