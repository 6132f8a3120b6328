#pragma once

#include "save/pending_records.hpp"

#include <sheaf/server/server_stats.hpp>

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

namespace sheaf::detail {

/// Makes all calls to a store, on a thread of its own. Where there are no threads, each call does its work at once.
/// Only the game's thread may use this class.
class StoreThread {
public:
    using Section = Result<std::vector<StoredRecord>>;

    struct Status {
        ServerStats::Saves figures{};
        Result<void> last_write{};
    };

    explicit StoreThread(std::shared_ptr<SaveStore> store);
    StoreThread(const StoreThread&) = delete;
    StoreThread& operator=(const StoreThread&) = delete;
    /// Waits for the writes that have been asked for.
    ~StoreThread();

    /// Never waits for the store. The changes of an earlier write that failed are stored along with these.
    void write(SaveBatch batch);
    /// Waits until every `write` has been tried, and gives the result of the last.
    Result<void> wait_for_writes();
    [[nodiscard]] Status status() const;

    /// Starts a read whose result `read` will probably want.
    void prefetch(const std::string& section);
    /// The section as of the last `write`, even if that has failed. It waits unless `prefetch` was early enough.
    Section read(const std::string& section);

private:
    struct Read {
        std::string section;
        std::optional<Section> result{};  ///< Guarded by `mutex_`.
        bool is_used = false;
    };
    using Lock = std::unique_lock<std::mutex>;

    // On the game's thread, with the lock held.
    std::shared_ptr<Read> find_or_start_read(const std::string& section);
    void refresh_reads(const std::vector<std::string>& closed_sections);
    void wake(Lock& lock);

    // On the store's thread.
    void run();
    [[nodiscard]] bool has_work() const;
    /// Releases the lock while it is busy.
    void work(Lock& lock);
    Section read_from_store(const std::string& section);
    Result<void> write_to_store();

    // Only the store's thread uses these.
    std::shared_ptr<SaveStore> store_;
    PendingRecords unstored_;
    std::uint64_t highest_stored_id_ = 0;  ///< Among the records that have been read or written.

    mutable std::mutex mutex_;
    std::condition_variable changed_;
    PendingRecords backlog_;  ///< Older than `batches_`.
    std::vector<SaveBatch> batches_;
    std::list<std::shared_ptr<Read>> reads_;  ///< Oldest first.
    std::uint64_t writes_asked_ = 0;
    std::uint64_t writes_tried_ = 0;
    Status status_;
    bool must_stop_ = false;

    std::thread thread_;
};

}  // namespace sheaf::detail
