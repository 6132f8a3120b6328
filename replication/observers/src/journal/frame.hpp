#pragma once

#include "replay/bytes.hpp"
#include "trace/object_description.hpp"

#include <sheaf/net/detail/bit_view.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sheaf::detail {

struct TracedClass;

// A frame's bytes never leave the process, so any release may change them.
using FrameOut = replay::ByteWriter;
using FrameIn = replay::ByteReader;

/// What the tick's thread notes for a trace. An entry is one of these, followed by what its comment lists. `record/`
/// writes them, and `FrameDecoder` reads them.
///
/// A *tape* is a value as in value_tape.hpp. *Fields* are an object's properties: each is its index plus one and its
/// value, and a zero ends them. A *place* is a `RecordPlace`.
enum class Entry : std::uint8_t {
    tick,      ///< The tick of all that follows.
    detached,  ///< The tracer has gone, so all that it said is out of date.
    resumed,   ///< A new tracer is about to describe a match that has begun.

    record,              ///< Its type, and a tape of its members.
    standing,            ///< A connection, a key, then a record that each later description of the match repeats.
    standing_ended,      ///< A connection and a key.
    connection_removed,  ///< A connection.

    class_defined,      ///< Its index in `TraceFrame::classes`. Later entries number the classes in this order.
    object_recorded,    ///< A place, a GUID, a class plus one or else zero, and all fields.
    values_changed,     ///< A place and fields.
    subobject_removed,  ///< A place.
    actor_destroyed,    ///< An `ActorId`.
    object_described,   ///< Its index in `TraceFrame::objects`, and an `ObjectNews`.
    committed,          ///< The objects of this commit have been described, so its changes can be written.

    decision_text,  ///< For the decisions that follow: about, property, state, variant, whether it clears, and a tape.
    decision,       ///< A connection, an `ActorId`, a GUID, and whether a distance follows. It may be no change.

    channel,         ///< A `ChannelId` and its `ActorId`.
    export_sent,     ///< A connection, a GUID, its outer, its name, whether it is acked, and whether to write it now.
    export_acked,    ///< A connection and a GUID.
    export_expired,  ///< The same.
    call_encoded,    ///< A hash, a serial number, the references, the class's and the RPC's names, reliable, a tape.
    call_ended,      ///< That hash and number.

    piece_received,   ///< A connection, a packet, the bits, the payload's size, and whether a call follows.
    packet_received,  ///< A connection, a packet and its bytes.
    delivery,         ///< A connection, a packet, and whether it was acked.
    reliable_bunch,   ///< A connection, an id, an `ActorId`, whether it is a bare close, retained objects, the bits.
    reliable_ended,   ///< A connection and that id.
    packet_sent,      ///< A connection, a packet, its bytes and its payload.
};

/// The entries of one tick, or of a part of one. It refers to no object, class or module, and never changes.
struct TraceFrame {
    std::string entries;
    std::vector<std::shared_ptr<const TracedClass>> classes;
    std::vector<SharedDescription> objects;
    std::uint64_t first_tick = 0;
    std::uint64_t last_tick = 0;
    bool starts_tick = false;
    bool ends_tick = false;
    std::size_t bytes = 0;  ///< About all the memory that it keeps.
    std::chrono::steady_clock::time_point closed_at;
};

using SharedFrame = std::shared_ptr<const TraceFrame>;
/// Counts the frames of a journal from 0.
using FramePosition = std::uint64_t;

inline void put_bits(FrameOut& out, BitView bits) {
    const std::size_t shift = bits.offset % 8;
    out.byte(shift);
    out.natural(bits.size);
    if (!bits.empty())
        out.append({reinterpret_cast<const char*>(bits.data + bits.offset / 8), bytes_for_bits(shift + bits.size)});
}

inline BitView take_bits(FrameIn& in) {
    const auto shift = static_cast<std::size_t>(in.fixed(1));
    const auto size = static_cast<std::size_t>(in.natural());
    if (size == 0) return {};
    const std::string_view bytes = in.take(bytes_for_bits(shift + size));
    return in.failed() ? BitView{} : BitView{reinterpret_cast<const std::uint8_t*>(bytes.data()), shift, size};
}

/// For ids and indices.
inline std::uint32_t take_number(FrameIn& in) {
    return static_cast<std::uint32_t>(in.natural());
}

inline bool take_flag(FrameIn& in) {
    return in.fixed(1) != 0;
}

inline void put_optional(FrameOut& out, std::optional<std::uint64_t> number) {
    out.natural(number ? *number + 1 : 0);
}

inline std::optional<std::uint64_t> take_optional(FrameIn& in) {
    const std::uint64_t number = in.natural();
    return number != 0 ? std::optional(number - 1) : std::nullopt;
}

inline void put_place(FrameOut& out, const RecordPlace& place) {
    out.natural(place.actor);
    put_optional(out, place.number);
}

inline RecordPlace take_place(FrameIn& in) {
    RecordPlace place{take_number(in)};
    if (const std::optional<std::uint64_t> number = take_optional(in))
        place.number = static_cast<std::uint32_t>(*number);
    return place;
}

}  // namespace sheaf::detail
