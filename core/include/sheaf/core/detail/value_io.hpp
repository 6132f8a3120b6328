#pragma once

#include <sheaf/core/detail/anchor.hpp>
#include <sheaf/core/detail/class_key.hpp>
#include <sheaf/core/detail/function_ref.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <typeinfo>

namespace sheaf::detail {

class FileReader;
class TypeWriter;

enum class Group : std::uint8_t {
    record,  ///< Named members. A call of `size` turns it into a list.
    tuple,   ///< A fixed number of unnamed members.
    bag,     ///< A list whose order means nothing, and may differ between two copies of one value.
};

/// Takes a value apart. Bits for the wire, trees for dumps and signatures for schemas all come through it.
class ValueWriter {
public:
    virtual void boolean(bool value) = 0;
    virtual void integer(std::int64_t value, unsigned bits) = 0;
    virtual void natural(std::uint64_t value, unsigned bits) = 0;
    virtual void real32(float value) = 0;
    virtual void real64(double value) = 0;
    virtual void text(std::string_view value) = 0;
    virtual void reference(const AnchorPtr& target) = 0;
    /// Starts an optional; its value follows if `present`.
    virtual void presence(bool present) = 0;
    virtual void size(std::size_t count) = 0;

    virtual void open(Group /*group*/) {}
    virtual void name(std::string_view /*member*/) {}
    virtual void close() {}

    /// A writer that wants types, not values, is shown one element of each empty list or optional.
    virtual bool wants_types() const { return false; }
    /// `write` writes that element. The writer may leave it out, which ends the descent into a recursive type.
    virtual void sample(const std::type_info& /*type*/, FunctionRef<void()> write) { write(); }
    /// Null unless this writer also wants the types inside cereal's containers, variants and pointers.
    virtual TypeWriter* type_writer() { return nullptr; }

protected:
    ~ValueWriter() = default;
};

/// The mirror of `ValueWriter`. Its input is untrusted: after `fail`, every read gives zero or empty.
class ValueReader {
public:
    virtual bool boolean() = 0;
    /// Fails if the value does not fit in `bits`.
    virtual std::int64_t integer(unsigned bits) = 0;
    virtual std::uint64_t natural(unsigned bits) = 0;
    virtual float real32() = 0;
    virtual double real64() = 0;
    virtual std::string text() = 0;
    virtual AnchorPtr reference() = 0;
    virtual bool presence() = 0;
    /// A count that the rest of the input could really hold.
    virtual std::size_t size() = 0;
    /// The same for a list whose elements each take `element_bytes` of memory. It may fail if they take too much.
    /// Zero stands for an empty type, whose elements need no input.
    virtual std::size_t list_size(std::size_t /*element_bytes*/) { return size(); }

    /// Null unless a person wrote the input, who may leave members out and spell a value in several ways.
    virtual FileReader* file_reader() { return nullptr; }

    // What a file's reader needs to check a name.
    /// The target of the reference that follows must be of this class.
    virtual void expect_target(const ClassKey& /*type*/) {}
    virtual std::string class_name(const ClassKey& /*base*/, bool /*is_soft*/) { return text(); }

    virtual void open(Group group) = 0;
    /// False if the input leaves that member out, which then keeps its value.
    virtual bool name(std::string_view /*member*/) { return true; }
    virtual void close() = 0;

    virtual void fail(std::string_view reason) = 0;
    virtual bool failed() const = 0;

protected:
    ~ValueReader() = default;
};

}  // namespace sheaf::detail
