#pragma once

#include <sheaf/core/detail/value_io.hpp>

namespace sheaf::detail {

/// Reads what a person wrote in a level or feature file.
class FileReader : public ValueReader {
public:
    /// Finds which of a type's `count` spellings the next value has, and leaves the value unread. `attempt` reads one
    /// spelling into a temporary. Spelling 0 wins if it fits; else the one that converts the fewest numbers does.
    /// If none fits, the reader fails as the attempt that got furthest did, or with `expected` if none got anywhere.
    virtual std::size_t choose(const std::type_info& type, std::size_t count, FunctionRef<void(std::size_t)> attempt,
                               std::string_view expected) = 0;

    /// Whether the open group is written as a table, and whether that has this key.
    virtual bool is_in_table() const = 0;
    virtual bool has_key(std::string_view key) const = 0;

    FileReader* file_reader() final { return this; }

protected:
    ~FileReader() = default;
};

/// Lets `read` read what `write` writes, which copies a value whose type may have no copy constructor.
void copy_value(FunctionRef<void(ValueWriter&)> write, FunctionRef<void(ValueReader&)> read);

}  // namespace sheaf::detail
