#pragma once

#include "save/sqlite/database.hpp"

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/server/save_store.hpp>

// How a save lies in a SQLite file, as docs/save-format.md gives it. Everything here throws `sqlite::Failure`.
namespace sheaf::detail::sqlite {

/// Refuses a file that is no save of a known format, by its first bytes. It comes before SQLite opens the file, which
/// would apply another program's journal to it. A missing file passes.
void check_header(const std::filesystem::path& file);

/// Opens a file that has passed `check_header`.
Database open_save(const std::filesystem::path& file, bool may_create);
/// Checks the whole file, and visits its records by id.
void check_and_read_all(const Database& save, const std::filesystem::path& file, FunctionRef<void(SaveRecord&&)> visit);
/// Changes nothing.
void check_writable(const Database& save);

std::vector<SaveRecord> read_section(const Database& save, const std::string& section);
void write_records(const Database& save, std::span<const SaveRecord> records);

}  // namespace sheaf::detail::sqlite
