#include "save/sqlite/save_layout.hpp"

#include <sheaf/core/base/log.hpp>
#include <sheaf/server/detail/save_file.hpp>

#include <fmt/format.h>

#include <optional>
#include <utility>

namespace sheaf {
namespace detail::sqlite {
namespace {

namespace fs = std::filesystem;

/// The file's one true name, so that every way to it meets the same lock. It need not exist.
fs::path resolve_save(const std::string& name) try {
    constexpr int max_links = 40;
    if (name.empty()) throw Failure("it has no name");
    fs::path file = fs::absolute(name);
    // `weakly_canonical` does not follow a link to a file that has yet to be made.
    for (int count = 0; count < max_links && fs::is_symlink(file); ++count)
        file = file.parent_path() / fs::read_symlink(file);
    file = fs::weakly_canonical(file);
    if (fs::is_directory(file)) throw Failure("it is a folder");
    if (fs::exists(file) && !fs::is_regular_file(file)) throw Failure("it is not a regular file");
    if (!fs::is_directory(file.parent_path())) throw Failure("its folder does not exist");
    return file;
} catch (const fs::filesystem_error& error) {
    throw Failure(error.code().message());
}

fs::path lock_file_of(fs::path file) {
    return file += ".lock";
}

/// Holds an exclusive lock on an empty database beside the save, which leaves the save itself free for readers. The
/// system releases it when the process dies, and SQLite also enforces it within one process.
Database lock_save(const fs::path& file) try {
    // A server that has just been killed may need a moment to let go.
    constexpr std::chrono::milliseconds lock_timeout{250};
    Database lock(lock_file_of(file), true, lock_timeout);
    if (lock.is_read_only()) throw Failure("it is read-only");
    lock.run("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return lock;
} catch (const Failure& failure) {
    if (failure.kind == Failure::Kind::locked) throw Failure("another server has it open");
    std::error_code ignored;
    // SQLite reports the error of its second try, which is to read a file that it could not create.
    if (!fs::exists(lock_file_of(file), ignored)) throw Failure("no file can be created in its folder");
    throw Failure(fmt::format("cannot use {}.lock: {}", file.filename().string(), failure.what()));
}

/// The lock and the journal go by the file's name. Under another name a second server would meet no lock, and a save
/// that was cut off would not be undone.
void check_has_one_name(const fs::path& file) {
    std::error_code is_missing;
    if (fs::hard_link_count(file, is_missing) > 1 && !is_missing)
        throw Failure("it has a hard link, through which another server may have it open; replace that with a copy");
}

class FileStore final : public SaveStore {
public:
    explicit FileStore(std::string name) : name_(std::move(name)), file_(resolve_save(name_)), lock_(lock_save(file_)) {
        check_has_one_name(file_);
        check_header(file_);
        std::error_code ignored;
        if (!fs::exists(file_, ignored)) return;
        const Database& save = save_.emplace(open_save(file_, false));
        check_and_read_all(save, file_, [](SaveRecord&& /*record*/) {});
        check_writable(save);
    }

    Result<std::vector<SaveRecord>> read(const std::string& section) override try {
        return save_ ? read_section(*save_, section) : std::vector<SaveRecord>();
    } catch (const Failure& failure) {
        return Error{failure.what()};
    }

    Result<void> write(std::span<const SaveRecord> records) override try {
        if (!save_) {
            std::error_code is_missing;
            if (fs::file_size(file_, is_missing) > 0 && !is_missing)
                return Error{"another program has made a file of that name"};
            save_.emplace(open_save(file_, true));
        }
        write_records(*save_, records);
        return {};
    } catch (const Failure& failure) {
        return Error{failure.what()};
    }

    [[nodiscard]] std::string name() const override { return name_; }

private:
    std::string name_;
    fs::path file_;
    Database lock_;
    std::optional<Database> save_;  ///< Empty until the file exists, so that a server that fails to start makes none.
};

Error cannot_open_save(const std::string& file, const Failure& failure) {
    return {printable(fmt::format("cannot open the save {}: {}", file, failure.what()))};
}

}  // namespace
}  // namespace detail::sqlite

Result<std::shared_ptr<SaveStore>> open_save_file(const std::string& file) try {
    return std::shared_ptr<SaveStore>(std::make_shared<detail::sqlite::FileStore>(file));
} catch (const detail::sqlite::Failure& failure) {
    return detail::sqlite::cannot_open_save(file, failure);
}

Result<std::vector<SaveRecord>> detail::read_save_file(const std::string& file) try {
    const std::filesystem::path resolved = sqlite::resolve_save(file);
    sqlite::check_header(resolved);
    std::vector<SaveRecord> records;
    sqlite::check_and_read_all(sqlite::open_save(resolved, false), resolved,
                               [&](SaveRecord&& record) { records.push_back(std::move(record)); });
    return records;
} catch (const sqlite::Failure& failure) {
    return sqlite::cannot_open_save(file, failure);
}

}  // namespace sheaf
