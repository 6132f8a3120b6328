#pragma once

#include "values/blob.hpp"
#include "wire/bit_rope.hpp"

#include <sheaf/net/detail/bit_reader.hpp>
#include <sheaf/net/detail/bit_writer.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace sheaf::detail {

/// A number's lanes, whole or as the low bits of those that changed. Low bits, unlike a difference, give the right
/// value from any version that the client may hold.
struct LaneUpdate {
    std::array<Lane, max_lanes> lanes{};
    std::uint8_t changed = 0;  ///< A bit for each lane that is sent.
    std::uint8_t width = 0;    ///< Bits sent of each. Zero means that all lanes are sent whole.

    bool is_whole() const { return width == 0; }
    /// Widens it so that a client that holds `held` in that lane gets the value in `lanes`.
    void cover(std::size_t lane, unsigned lane_bits, Lane held);
    /// Makes it whole, given what the client holds.
    void resolve(std::span<const unsigned> lane_bits, std::span<const Lane> held);
};

/// Whether low bits could be shorter than the whole.
bool has_short_form(const Quantiser& quantiser);

struct ElementUpdate {
    ElementKey key;
    Blob value;
};

struct ContainerEdit {
    bool replace = false;                ///< Elements that are not in `set` go.
    std::vector<std::uint64_t> removed;  ///< Both by rising id.
    std::vector<ElementUpdate> set;
};

/// One property in a block. The property's kind says which of `number`, `blob` and `edit` holds the value.
struct Field {
    std::size_t index = 0;
    LaneUpdate number;
    Blob blob;
    ContainerEdit edit;
    /// Set for a large value that is already encoded. Writing then leaves the value out, and notes where it belongs.
    mutable Splice splice;
    std::size_t bits = 0;  ///< Its size on the wire. Reading sets it.
};

void write_blob(BitWriter& out, const Blob& blob);
/// All of that but the blob's bits, which come last.
void write_blob_head(BitWriter& out, const Blob& blob);
void read_blob(BitReader& in, Blob& blob);

/// `whole` says that the block holds an object's entire state, so that numbers have no short form.
void write_field_value(BitWriter& out, const Property& property, const Field& field, bool whole);
void read_field_value(BitReader& in, const Property& property, Field& field, bool whole);

/// One or more fields by rising index, none below `first_index`.
void write_fields(BitWriter& out, std::span<const Property> properties, std::span<const Field> fields, bool whole,
                  std::size_t first_index = 0);
void read_fields(BitReader& in, std::span<const Property> properties, std::vector<Field>& fields, bool whole,
                 std::size_t first_index = 0);

/// All that `write_fields` says besides the values: which properties follow, and which bits of each number.
class FieldShape {
public:
    /// Equal only for fields of one shape. Zero for a shape that is too long to be worth comparing.
    static std::uint64_t key_of(std::span<const Field> fields);

    void assign(std::span<const Field> fields);
    void clear() { entries_.clear(); }
    /// Reads what `write_bare_value` wrote for each field of this shape. Fails if it is empty.
    void read_fields(BitReader& in, std::span<const Property> properties, std::vector<Field>& fields) const;

private:
    struct Entry {
        std::size_t index = 0;
        std::uint8_t changed = 0;
        std::uint8_t width = 0;
    };

    std::vector<Entry> entries_;
};

/// A value for a reader that knows its shape.
void write_bare_value(BitWriter& out, const Property& property, const Field& field);

}  // namespace sheaf::detail
