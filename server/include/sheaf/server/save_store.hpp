#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/server/export.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace sheaf {

/// One object of a save.
struct SaveRecord {
    /// Unique in the whole save, and below 2^63.
    std::uint64_t id = 0;
    /// The records that are loaded together: those of the game, of one world or of one player.
    std::string section{};
    /// Bytes, which may include zeros.
    std::string data{};

    bool operator==(const SaveRecord&) const = default;
};

/// Where a server keeps its save. Derive from it to use a database of your own.
///
/// A server calls it from one thread at a time, which is usually not the game's, so it must not touch game objects.
/// An exception counts as an error. Only one server may use a save at a time.
class SHEAF_SERVER_API SaveStore {
public:
    SaveStore() = default;
    SaveStore(const SaveStore&) = delete;
    SaveStore& operator=(const SaveStore&) = delete;
    virtual ~SaveStore();

    /// The section's records in any order, or none if it has none. A failure must give an error and never an empty
    /// list, which would start the section anew.
    virtual Result<std::vector<SaveRecord>> read(const std::string& section) = 0;

    /// Stores all the records or, after an error or a crash, none of them. Each replaces the record with its id, in
    /// whichever section that was. One with empty data erases it, if it exists. No id occurs twice.
    virtual Result<void> write(std::span<const SaveRecord> records) = 0;

    /// For messages, in which it follows "the save".
    [[nodiscard]] virtual std::string name() const { return "store"; }
};

/// A store for tests, which can outlive one server and start the next. Any thread may call it at any time.
SHEAF_SERVER_API std::shared_ptr<SaveStore> make_memory_save_store();

/// Opens a SQLite save, checks all of it, and locks it for as long as the store lives. A missing or empty file is a new
/// save. An error names the file and the cause, and leaves the file as it was.
SHEAF_SERVER_API Result<std::shared_ptr<SaveStore>> open_save_file(const std::string& file);

}  // namespace sheaf
