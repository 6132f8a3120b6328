#pragma once

#include "values/blob.hpp"
#include "wire/field_plan.hpp"

#include <sheaf/core/detail/container.hpp>
#include <sheaf/net/detail/bit_reader.hpp>
#include <sheaf/net/detail/bit_writer.hpp>
#include <sheaf/replication/export.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <span>
#include <vector>

namespace sheaf::detail {

inline std::int64_t sign_extend(Lane value, unsigned bits) {
    return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
}

/// Which bits of a number are sent: all, or the low bits of the lanes that changed. Low bits, unlike a difference,
/// give the right value from any version that the client may hold.
struct NumberShape {
    /// Bits sent of each lane, by their code on the wire. Zero means that all lanes are sent whole.
    static constexpr std::array<std::uint8_t, 8> widths{0, 2, 4, 6, 8, 11, 15, 64};
    static constexpr unsigned width_code_bits = 3;
    /// The narrowest code for each number of bits.
    static constexpr auto codes_by_bits = [] {
        std::array<std::uint8_t, 65> codes{};
        for (std::size_t bits = 1; bits < codes.size(); ++bits) {
            while (widths.at(codes.at(bits)) < bits) ++codes.at(bits);
        }
        return codes;
    }();

    std::uint8_t width_code = 0;
    std::uint8_t changed = 0;  ///< A bit for each lane that is sent.

    bool is_whole() const { return width_code == 0; }
    /// How many bits of that lane are sent.
    unsigned bits_of(const FieldPlan& plan, std::size_t lane) const {
        if (is_whole()) return plan.lane_bits[lane];
        return ((changed >> lane) & 1) != 0 ? std::min(widths[width_code], plan.lane_bits[lane]) : 0;
    }
    /// Widens it so that a client that holds `held` in that lane gets `now`.
    void cover(const FieldPlan& plan, std::size_t lane, Lane held, Lane now) {
        // Modulo the lane's size, so that an angle that wraps is a small step too.
        const std::int64_t step = sign_extend(now - held, plan.lane_bits[lane]);
        changed |= static_cast<std::uint8_t>(1U << lane);
        width_code =
            std::max(width_code, codes_by_bits[std::bit_width(static_cast<Lane>(step < 0 ? ~step : step)) + 1]);
    }
    BitCode code(const FieldPlan& plan) const {
        const unsigned mask_bits = !is_whole() && plan.lane_count > 1 ? plan.lane_count : 0;
        return {width_code | (low_bits(changed, mask_bits) << width_code_bits), width_code_bits + mask_bits};
    }

    bool operator==(const NumberShape&) const = default;
};

using Lanes = std::array<Lane, max_lanes>;

/// A number as it was received.
struct SHEAF_REPLICATION_API LaneUpdate {
    Lanes lanes{};
    NumberShape shape{};

    /// The whole lanes, given those that the client holds.
    Lanes resolve(const FieldPlan& plan, std::span<const Lane> held) const;
};

/// Which members of a struct are sent. Their values follow one another in a blob.
struct MemberPatch {
    struct Member {
        std::uint32_t index = 0;
        MemberSize size;

        bool operator==(const Member&) const = default;
    };

    /// If set, the struct has that many members, and those that are not sent are the class default's. Otherwise
    /// they stay as the client holds them.
    std::optional<std::uint32_t> new_count{};
    std::vector<Member> members{};  ///< By rising index.

    bool operator==(const MemberPatch&) const = default;
};

struct ElementUpdate {
    ElementKey key;
    Blob value;
};

struct ContainerEdit {
    bool replace = false;                ///< Elements that are not in `set` go.
    std::vector<std::uint64_t> removed;  ///< Both by rising id.
    std::vector<ElementUpdate> set;
};

/// One property as it was received. Its kind says which of the values is in use.
struct Field {
    std::size_t index = 0;
    std::size_t bits = 0;  ///< Its size on the wire.
    LaneUpdate number;
    Blob blob;
    /// For a struct. Without it, `blob` is the whole value.
    std::optional<MemberPatch> patch;
    ContainerEdit edit;
};

SHEAF_REPLICATION_API void write_blob(BitWriter& out, const Blob& blob);
/// All of that but the blob's bits, which come last.
void write_blob_head(BitWriter& out, const Blob& blob);
void read_blob(BitReader& in, Blob& blob);

/// A container's edit, one element at a time. The count of removals is left out if it replaces the container.
class SHEAF_REPLICATION_API EditWriter {
public:
    EditWriter(BitWriter& out, FieldKind kind, bool replaces) : out_(out), is_ordered_(kind == FieldKind::array) {
        out.write_bool(replaces);
    }

    /// Starts the removals, or the elements that are set. Each list comes by rising id.
    void begin_list(std::size_t count);
    void remove(std::uint64_t id);
    void set(ElementKey key, const Blob& value);

private:
    BitWriter& out_;
    bool is_ordered_;
    std::uint64_t previous_id_ = 0;
};

SHEAF_REPLICATION_API void write_patch_shape(BitWriter& out, const MemberPatch& patch);
/// The members that the patch lists, joined into one blob.
SHEAF_REPLICATION_API void write_patch_value(BitWriter& out, const Blob& members);

/// A field's *shape* is what precedes its value and says which bits follow. `whole` says that the block holds an
/// object's entire state, so that numbers have no short form.
SHEAF_REPLICATION_API void read_field_shape(BitReader& in, const FieldPlan& plan, Field& field, bool whole);
SHEAF_REPLICATION_API void read_field_value(BitReader& in, const FieldPlan& plan, Field& field);

}  // namespace sheaf::detail
