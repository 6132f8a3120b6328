#pragma once

#include <sheaf/core/detail/value_io.hpp>

namespace sheaf::detail {

/// Reads a value from a level or feature file, where a type may have several spellings.
class FileReader : public ValueReader {
public:
    /// Returns which of a type's `count` spellings the next value uses, without consuming it. `attempt` reads one
    /// spelling into a temporary. Spelling 0 wins if it fits; otherwise the one that converts the fewest numbers wins.
    /// If none fits, the reader fails with the error of the attempt that read most, or with `expected` if none read
    /// anything.
    virtual std::size_t choose(const std::type_info& type, std::size_t count, FunctionRef<void(std::size_t)> attempt,
                               std::string_view expected) = 0;

    /// Whether the open group is written as a table, and whether that table has the key.
    virtual bool is_in_table() const = 0;
    virtual bool has_key(std::string_view key) const = 0;

    FileReader* file_reader() final { return this; }

protected:
    ~FileReader() = default;
};

/// Pipes `write` into `read`. This copies a value whose type may have no copy constructor.
void copy_value(FunctionRef<void(ValueWriter&)> write, FunctionRef<void(ValueReader&)> read);

}  // namespace sheaf::detail
