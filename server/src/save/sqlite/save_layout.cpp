#include "save/sqlite/save_layout.hpp"

#include <sheaf/core/detail/class_key.hpp>
#include <sheaf/core/detail/saves.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

namespace sheaf::detail::sqlite {
namespace {

constexpr std::uint32_t application_id = 0x53686166;  // "Shaf"
/// A reader holds up the writer only while it copies the records, and the writer holds up a reader for one commit.
constexpr std::chrono::seconds save_lock_timeout{10};

std::int64_t checksum_of(const SaveRecord& record) {
    const std::uint64_t head = hash_text(fmt::format("{}:{}:{}", record.id, record.section.size(), record.section));
    return static_cast<std::int64_t>(hash_text(record.data, head));
}

/// The row has the table's four columns.
SaveRecord checked_record(const Statement& row) {
    SaveRecord record{static_cast<std::uint64_t>(row.number(0)), row.bytes(1), row.bytes(2)};
    if (row.number(3) != checksum_of(record))
        throw Failure(fmt::format("it is damaged (the checksum of record {} is wrong)", record.id));
    return record;
}

void check_identity(std::uint32_t application, std::uint32_t format) {
    if (application != application_id) throw Failure("it is another program's database, and not a Sheaf save");
    if (format == 0) throw Failure("it is damaged (it names no format)");
    if (format > save_format) {
        throw Failure(fmt::format("it has format {}, which is newer than the format {} that this version reads", format,
                                  save_format));
    }
}

/// The first save makes the table, in the same transaction as its records.
bool is_new_save(const Database& save) {
    return save.ask("SELECT count(*) FROM sqlite_master") == 0 && save.ask("PRAGMA application_id") == 0;
}

void check_structure(const Database& save, const std::filesystem::path& file) {
    check_identity(static_cast<std::uint32_t>(save.ask("PRAGMA application_id")),
                   static_cast<std::uint32_t>(save.ask("PRAGMA user_version")));
    // SQLite reads a last page that is cut short as if it ended in zeros.
    std::error_code ignored;
    if (std::filesystem::file_size(file, ignored) % static_cast<std::uintmax_t>(save.ask("PRAGMA page_size")) != 0)
        throw Failure("it is cut short");
    // A view or a trigger could run for ever, or change what is written.
    if (save.ask("SELECT count(*) FROM sqlite_master WHERE type NOT IN ('table', 'index')") != 0)
        throw Failure("it is damaged (it has a view or a trigger)");
    Statement integrity(save, "PRAGMA integrity_check(1)");
    const std::string verdict = integrity.step() ? integrity.bytes(0) : "";
    if (verdict != "ok") throw Failure("it is damaged (" + verdict.substr(verdict.rfind('\n') + 1) + ")");
}

}  // namespace

void check_header(const std::filesystem::path& file) {
    constexpr std::string_view magic("SQLite format 3\0", 16);
    constexpr std::size_t header_bytes = 100;
    constexpr std::size_t user_version_at = 60;
    constexpr std::size_t application_id_at = 68;

    std::error_code ignored;
    if (!std::filesystem::exists(file, ignored)) return;
    std::ifstream in(file, std::ios::binary);
    if (!in) throw Failure(std::generic_category().message(errno));
    std::string header(header_bytes, '\0');
    header.resize(static_cast<std::size_t>(in.read(header.data(), header_bytes).gcount()));
    if (header.empty()) return;
    // A power cut in the very first save can leave later pages without the first. The journal undoes that.
    if (header == std::string(header_bytes, '\0') && std::filesystem::exists(file.string() + "-journal", ignored))
        return;
    if (!magic.starts_with(header.substr(0, magic.size()))) throw Failure("it is not a Sheaf save");
    if (header.size() < header_bytes) throw Failure("it is cut short");
    const auto big_endian_at = [&](std::size_t offset) {
        std::uint32_t number = 0;
        for (const char byte : header.substr(offset, 4)) number = (number << 8U) | static_cast<std::uint8_t>(byte);
        return number;
    };
    check_identity(big_endian_at(application_id_at), big_endian_at(user_version_at));
}

Database open_save(const std::filesystem::path& file, bool may_create) {
    Database save(file, may_create, save_lock_timeout);
    // Without spills the file is written only at the commit, and its header first.
    save.run(
        "PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
        "PRAGMA cache_spill = OFF");
    return save;
}

void check_and_read_all(const Database& save, const std::filesystem::path& file,
                        FunctionRef<void(SaveRecord&&)> visit) {
    const Transaction reading(save, "DEFERRED");
    if (is_new_save(save)) return;
    check_structure(save, file);
    Statement rows(save, "SELECT id, section, data, checksum FROM records ORDER BY id");
    while (rows.step()) visit(checked_record(rows));
}

void check_writable(const Database& save) try {
    const Transaction undone(save, "IMMEDIATE");
    save.run(fmt::format("PRAGMA user_version = {}", save_format));
} catch (const Failure& failure) {
    // A full disk may have room again by the first save.
    if (failure.kind != Failure::Kind::disk) throw;
}

std::vector<SaveRecord> read_section(const Database& save, const std::string& section) {
    std::vector<SaveRecord> records;
    const Transaction reading(save, "DEFERRED");
    if (is_new_save(save)) return records;
    Statement rows(save, "SELECT id, section, data, checksum FROM records WHERE section = ?");
    rows.bind_text(1, section);
    while (rows.step()) records.push_back(checked_record(rows));
    return records;
}

void write_records(const Database& save, std::span<const SaveRecord> records) {
    const Transaction writing(save, "IMMEDIATE");
    if (is_new_save(save)) {
        save.run(
            fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {};"
                        "CREATE TABLE records (id INTEGER PRIMARY KEY, section TEXT NOT NULL, data BLOB NOT NULL, "
                        "checksum INTEGER NOT NULL);"
                        "CREATE INDEX records_by_section ON records (section)",
                        application_id, save_format));
    }
    Statement put(save, "INSERT OR REPLACE INTO records (id, section, data, checksum) VALUES (?, ?, ?, ?)");
    Statement erase(save, "DELETE FROM records WHERE id = ?");
    for (const SaveRecord& record : records) {
        Statement& statement = record.data.empty() ? erase : put;
        statement.bind(1, static_cast<std::int64_t>(record.id));
        if (!record.data.empty()) {
            put.bind_text(2, record.section);
            put.bind_blob(3, record.data);
            put.bind(4, checksum_of(record));
        }
        statement.step();
    }
    writing.commit();
}

}  // namespace sheaf::detail::sqlite
