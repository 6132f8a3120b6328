#include "save/sqlite/database.hpp"

#include <sqlite3.h>

#include <system_error>

namespace sheaf::detail::sqlite {

Database::Database(const std::filesystem::path& file, bool may_create, std::chrono::milliseconds lock_timeout)
    : handle_(nullptr, sqlite3_close) {
    const std::u8string name = file.u8string();
    sqlite3* opened = nullptr;
    const int code = sqlite3_open_v2(reinterpret_cast<const char*>(name.c_str()), &opened,
                                     SQLITE_OPEN_READWRITE | (may_create ? SQLITE_OPEN_CREATE : 0), nullptr);
    handle_.reset(opened);
    check(code);
    sqlite3_busy_timeout(opened, static_cast<int>(lock_timeout.count()));
}

void Database::check(int code) const {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
    const std::string message = sqlite3_errmsg(handle_.get());
    const int system_code = sqlite3_system_errno(handle_.get());
    const std::string system_cause = system_code != 0 ? std::system_category().message(system_code) : message;
    if (sqlite3_extended_errcode(handle_.get()) == SQLITE_READONLY_DBMOVED)
        throw Failure("it has been moved or deleted");
    switch (code) {
        case SQLITE_BUSY: throw Failure("another program has it locked", Failure::Kind::locked);
        case SQLITE_FULL: throw Failure("the disk is full", Failure::Kind::disk);
        case SQLITE_IOERR: throw Failure(system_cause, Failure::Kind::disk);
        case SQLITE_CANTOPEN: throw Failure(system_cause);
        case SQLITE_READONLY: throw Failure("it or its folder is read-only");
        // The statements are fixed, so one fails only on a table that is not what it was.
        case SQLITE_ERROR:
        case SQLITE_NOTADB:
        case SQLITE_CORRUPT: throw Failure("it is damaged or cut short (" + message + ")");
        default: throw Failure(message);
    }
}

void Database::run(const std::string& statements) const {
    check(sqlite3_exec(handle_.get(), statements.c_str(), nullptr, nullptr, nullptr));
}

std::int64_t Database::ask(const char* query) const {
    Statement statement(*this, query);
    return statement.step() ? statement.number(0) : 0;
}

bool Database::is_read_only() const {
    return sqlite3_db_readonly(handle_.get(), "main") != 0;
}

Statement::Statement(const Database& database, const char* text)
    : database_(database), handle_(nullptr, sqlite3_finalize) {
    sqlite3_stmt* prepared = nullptr;
    database.check(sqlite3_prepare_v2(database.handle_.get(), text, -1, &prepared, nullptr));
    handle_.reset(prepared);
}

void Statement::bind(int parameter, std::int64_t number) {
    database_.check(sqlite3_bind_int64(handle_.get(), parameter, number));
}

void Statement::bind_text(int parameter, const std::string& text) {
    database_.check(sqlite3_bind_text64(handle_.get(), parameter, text.data(), text.size(), nullptr, SQLITE_UTF8));
}

void Statement::bind_blob(int parameter, const std::string& bytes) {
    database_.check(sqlite3_bind_blob64(handle_.get(), parameter, bytes.data(), bytes.size(), nullptr));
}

bool Statement::step() {
    const int code = sqlite3_step(handle_.get());
    database_.check(code);
    if (code == SQLITE_DONE) sqlite3_reset(handle_.get());
    return code == SQLITE_ROW;
}

std::int64_t Statement::number(int column) const {
    return sqlite3_column_int64(handle_.get(), column);
}

std::string Statement::bytes(int column) const {
    const auto* start = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column));
    if (start == nullptr) return {};
    return {start, static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

Transaction::Transaction(const Database& database, const std::string& mode) : database_(database) {
    database.run("BEGIN " + mode);
}

Transaction::~Transaction() {
    sqlite3* const handle = database_.handle_.get();
    if (sqlite3_get_autocommit(handle) == 0) sqlite3_exec(handle, "ROLLBACK", nullptr, nullptr, nullptr);
}

}  // namespace sheaf::detail::sqlite
