#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>

struct sqlite3;
struct sqlite3_stmt;

// A thin owner of SQLite's handles. Everything here throws `sqlite::Failure`.
namespace sheaf::detail::sqlite {

/// Its text is the cause, to follow the name of the file.
class Failure : public std::runtime_error {
public:
    enum class Kind : std::uint8_t { locked, disk, other };

    explicit Failure(const std::string& cause, Kind failure_kind = Kind::other)
        : std::runtime_error(cause), kind(failure_kind) {}

    Kind kind;
};

class Database {
public:
    /// A file that cannot be written is opened for reading.
    Database(const std::filesystem::path& file, bool may_create, std::chrono::milliseconds lock_timeout);

    void run(const std::string& statements) const;
    /// The first column of the first row.
    [[nodiscard]] std::int64_t ask(const char* query) const;
    [[nodiscard]] bool is_read_only() const;

private:
    friend class Statement;
    friend class Transaction;

    void check(int code) const;

    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

class Statement {
public:
    Statement(const Database& database, const char* text);

    /// Parameters count from 1. Bytes are not copied, so they must last until the statement has run.
    void bind(int parameter, std::int64_t number);
    void bind_text(int parameter, const std::string& text);
    void bind_blob(int parameter, const std::string& bytes);

    /// Returns whether there is a row. After the last it is ready to run again.
    bool step();
    /// Columns count from 0.
    [[nodiscard]] std::int64_t number(int column) const;
    [[nodiscard]] std::string bytes(int column) const;

private:
    const Database& database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

/// Rolls back unless it is committed.
class Transaction {
public:
    /// `mode` is `DEFERRED` to read, or `IMMEDIATE` to write.
    Transaction(const Database& database, const std::string& mode);
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction();

    void commit() const { database_.run("COMMIT"); }

private:
    const Database& database_;
};

}  // namespace sheaf::detail::sqlite
