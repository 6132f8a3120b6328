#pragma once

#include <sheaf/core/detail/anchor.hpp>
#include <sheaf/core/detail/class_key.hpp>
#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/export.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <typeinfo>

namespace sheaf::detail {

class FileReader;
class TypeWriter;
struct TableRow;

enum class Group : std::uint8_t {
    record,  ///< Named members. A call of `size` turns it into a list.
    tuple,   ///< A fixed number of unnamed members.
    bag,     ///< An unordered list. Two copies of one value may list its elements in different orders.
};

/// A struct, or a member that a struct's cereal function passes. It lets the wire encoder cut a struct into its
/// members, and find those that `describe` gave a range or a precision.
struct ValuePart {
    enum class Kind : std::uint8_t {
        built_in,   ///< A type that Sheaf encodes itself.
        composite,  ///< One whose parts cereal passes next.
        key,        ///< The first of a pair. It has no type or address.
    };
    struct Place {
        const std::type_info* type = nullptr;
        const void* address = nullptr;

        template <class T>
        static Place of(const T& value) {
            return {&typeid(T), std::addressof(value)};
        }
    };

    Kind kind = Kind::key;
    Place place{};
    Place owner{};  ///< The struct whose function passes it, if any.
};

/// As in `items/axe`, and empty for null.
[[nodiscard]] SHEAF_CORE_API std::string path_of(const TableRow* row);

/// Receives a value piece by piece. The wire encoder, state dumps and schema signatures each implement it.
class SHEAF_CORE_API ValueWriter {
public:
    virtual void boolean(bool value) = 0;
    virtual void integer(std::int64_t value, unsigned bits) = 0;
    virtual void natural(std::uint64_t value, unsigned bits) = 0;
    virtual void real32(float value) = 0;
    virtual void real64(double value) = 0;
    virtual void text(std::string_view value) = 0;
    virtual void reference(const AnchorPtr& target) = 0;
    /// A table's row, or null. Unless this is overridden, it is written as its path.
    virtual void row(const TableRow* entry) { text(path_of(entry)); }
    /// Starts an optional; its value follows if `present`.
    virtual void presence(bool present) = 0;
    virtual void size(std::size_t count) = 0;

    virtual void open(Group /*group*/) {}
    virtual void name(std::string_view /*member*/) {}
    virtual void close() {}
    /// These two come in pairs, around the calls that write the part.
    virtual void enter(const ValuePart& /*part*/) {}
    virtual void leave() {}

    /// If true, the writer describes types, and receives a sample element even for an empty list or optional.
    virtual bool wants_types() const { return false; }
    /// `write` writes the sample element. The writer may skip it, which stops the descent into a recursive type.
    virtual void sample(const std::type_info& /*type*/, FunctionRef<void()> write) { write(); }
    /// Null unless this writer also wants the types inside cereal's containers, variants and pointers.
    virtual TypeWriter* type_writer() { return nullptr; }

protected:
    ~ValueWriter() = default;
};

/// The mirror of `ValueWriter`. Its input is untrusted: after `fail`, every read gives zero or empty.
class SHEAF_CORE_API ValueReader {
public:
    virtual bool boolean() = 0;
    /// Fails if the value does not fit in `bits`.
    virtual std::int64_t integer(unsigned bits) = 0;
    virtual std::uint64_t natural(unsigned bits) = 0;
    virtual float real32() = 0;
    virtual double real64() = 0;
    virtual std::string text() = 0;
    virtual AnchorPtr reference() = 0;
    /// A row of a table of that struct, or null.
    virtual const TableRow* row(const std::type_info& /*type*/) {
        fail("it cannot name a table's row");
        return nullptr;
    }
    virtual bool presence() = 0;
    /// Reads a count. Fails if the remaining input could not hold that many elements.
    virtual std::size_t size() = 0;
    /// As `size`, but may also fail if the elements would use too much memory at `element_bytes` each. Zero stands for
    /// an empty type, whose elements take no input.
    virtual std::size_t list_size(std::size_t /*element_bytes*/) { return size(); }

    /// Null unless the input is a level or feature file, which may omit members and spell a value in several ways.
    virtual FileReader* file_reader() { return nullptr; }

    // These two let a file's reader check the names of objects and classes.
    /// The target of the reference that follows must be of this class.
    virtual void expect_target(const ClassKey& /*type*/) {}
    virtual std::string class_name(const ClassKey& /*base*/, bool /*is_soft*/) { return text(); }

    virtual void open(Group group) = 0;
    /// Returns false if the input omits that member, which then keeps its value.
    virtual bool name(std::string_view /*member*/) { return true; }
    virtual void close() = 0;
    virtual void enter(const ValuePart& /*part*/) {}
    virtual void leave() {}

    virtual void fail(std::string_view reason) = 0;
    virtual bool failed() const = 0;

protected:
    ~ValueReader() = default;
};

/// Reads a value from a level or feature file, where a type may have several spellings.
class SHEAF_CORE_API FileReader : public ValueReader {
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
SHEAF_CORE_API void copy_value(FunctionRef<void(ValueWriter&)> write, FunctionRef<void(ValueReader&)> read);

}  // namespace sheaf::detail
