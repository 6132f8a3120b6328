#include "save/store_thread.hpp"

#include <sheaf/os/os.hpp>

#include <algorithm>
#include <chrono>
#include <iterator>
#include <utility>

namespace sheaf::detail {
namespace {

constexpr std::size_t max_queued_batches = 16;
constexpr std::size_t max_prefetched_sections = 256;
constexpr std::ptrdiff_t max_unstored_erasures = 100'000;

template <class Call>
auto call_store(const Call& call) -> decltype(call()) {
    try {
        return call();
    } catch (const std::exception& error) {
        return Error{error.what()};
    } catch (...) {
        return Error{"the store threw something that is no std::exception"};
    }
}

}  // namespace

StoreThread::StoreThread(std::shared_ptr<SaveStore> store) : store_(std::move(store)) {
    if (os::can_block()) thread_ = os::start_thread_without_signals([this] { run(); });
}

StoreThread::~StoreThread() {
    {
        const Lock lock(mutex_);
        reads_.clear();
        must_stop_ = true;
    }
    changed_.notify_all();
    if (thread_.joinable()) thread_.join();
}

void StoreThread::write(SaveBatch batch) {
    Lock lock(mutex_);
    // Merging is normally the other thread's job, but a store that hangs must not make the queue grow for ever.
    if (batches_.size() == max_queued_batches) {
        backlog_.add(batches_.front());
        batches_.erase(batches_.begin());
    }
    refresh_reads(batch.closed_sections);
    batches_.push_back(std::move(batch));
    ++writes_asked_;
    wake(lock);
}

Result<void> StoreThread::wait_for_writes() {
    Lock lock(mutex_);
    changed_.wait(lock, [&] { return writes_tried_ == writes_asked_; });
    return status_.last_write;
}

StoreThread::Status StoreThread::status() const {
    const Lock lock(mutex_);
    return status_;
}

void StoreThread::prefetch(const std::string& section) {
    Lock lock(mutex_);
    // An error may have passed since.
    reads_.remove_if([](const auto& each) { return each->result && !*each->result; });
    find_or_start_read(section);
    wake(lock);
}

StoreThread::Section StoreThread::read(const std::string& section) {
    Lock lock(mutex_);
    const std::shared_ptr<Read> read = find_or_start_read(section);
    wake(lock);
    while (!read->result) changed_.wait(lock);
    // A new player's login reads the empty section twice.
    read->is_used = true;
    if (*read->result && (*read->result)->empty()) return *read->result;
    reads_.remove(read);
    return std::move(*read->result);
}

std::shared_ptr<StoreThread::Read> StoreThread::find_or_start_read(const std::string& section) {
    if (const auto found = std::ranges::find(reads_, section, &Read::section); found != reads_.end()) return *found;
    if (reads_.size() == max_prefetched_sections) reads_.pop_front();
    return reads_.emplace_back(std::make_shared<Read>(Read{section}));
}

// A section changes only while `core` holds it, and `core` reads it again only after a batch has named it as closed.
// So a read stays good until then, even one that was made while its player was still logged in.
void StoreThread::refresh_reads(const std::vector<std::string>& closed_sections) {
    reads_.remove_if([](const auto& each) { return each->is_used; });
    for (std::shared_ptr<Read>& read : reads_) {
        if (std::ranges::count(closed_sections, read->section) > 0) read = std::make_shared<Read>(Read{read->section});
    }
}

void StoreThread::wake(Lock& lock) {
    if (thread_.joinable()) return changed_.notify_all();
    while (has_work()) work(lock);
}

void StoreThread::run() {
    Lock lock(mutex_);
    while (has_work() || !must_stop_) has_work() ? work(lock) : changed_.wait(lock);
}

bool StoreThread::has_work() const {
    return !batches_.empty() || std::ranges::any_of(reads_, [](const auto& each) { return !each->result; });
}

void StoreThread::work(Lock& lock) {
    const std::uint64_t asked = writes_asked_;
    PendingRecords backlog = std::exchange(backlog_, {});
    std::vector<SaveBatch> batches = std::exchange(batches_, {});
    std::vector<std::shared_ptr<Read>> reads;
    std::ranges::copy_if(reads_, std::back_inserter(reads), [](const auto& each) { return !each->result; });
    lock.unlock();

    unstored_.add(std::move(backlog));
    for (const SaveBatch& batch : std::exchange(batches, {})) unstored_.add(batch);
    // Reads go first, since the game may be waiting for one.
    for (const std::shared_ptr<Read>& read : reads) {
        Section result = read_from_store(read->section);
        const Lock result_lock(mutex_);
        read->result = std::move(result);
        changed_.notify_all();
    }
    if (asked == writes_tried_) return lock.lock();

    const auto start = std::chrono::steady_clock::now();
    Result<void> written = write_to_store();
    lock.lock();
    ++(written ? status_.figures.written : status_.figures.failed);
    if (written) {
        status_.figures.last_duration = std::chrono::steady_clock::now() - start;
        status_.figures.last_time = std::chrono::system_clock::now();
    }
    status_.last_write = std::move(written);
    writes_tried_ = asked;
    changed_.notify_all();
}

StoreThread::Section StoreThread::read_from_store(const std::string& section) {
    Result<std::vector<SaveRecord>> stored = call_store([&] { return store_->read(section); });
    if (!stored) return Error{stored.error()};
    for (const SaveRecord& record : *stored) highest_stored_id_ = std::max(highest_stored_id_, record.id);
    return unstored_.overlay(section, std::move(*stored));
}

Result<void> StoreThread::write_to_store() {
    const std::span<const SaveRecord> records = unstored_.records();
    Result<void> written = records.empty() ? Result<void>() : call_store([&] { return store_->write(records); });
    if (written) {
        for (const SaveRecord& record : records) highest_stored_id_ = std::max(highest_stored_id_, record.id);
        unstored_ = {};
    } else if (std::ranges::count_if(records, &std::string::empty, &SaveRecord::data) > max_unstored_erasures) {
        // Actors that come and go while the disk is full would pile up, although the store never had them. This is a
        // last resort, since a remote database may have committed a write that it reported as failed.
        unstored_.drop_erasures_above(highest_stored_id_);
    }
    return written;
}

}  // namespace sheaf::detail
