#include "journal/traced_class.hpp"

#include <sheaf/core/base/math.hpp>
#include <sheaf/core/detail/value_codec.hpp>
#include <sheaf/core/detail/value_tree.hpp>

namespace sheaf::detail {
namespace {

template <class Number>
void write_restored(ValueWriter& out, const Quantiser& quantiser, const Lane* lanes) {
    Number number{};
    quantiser.restore(lanes, &number);
    write_value(out, number);
}

using RestoredWriter = void (*)(ValueWriter&, const Quantiser&, const Lane*);

template <class Int8, class Int16, class Int32, class Int64>
RestoredWriter integer_writer(std::size_t bytes) {
    if (bytes == 1) return write_restored<Int8>;
    if (bytes == 2) return write_restored<Int16>;
    return bytes == 4 ? write_restored<Int32> : write_restored<Int64>;
}

/// There is a case for each specialisation of `NumberTraits`.
RestoredWriter writer_for(const TracedClass::Member& member) {
    switch (member.kind) {
        case NumberKind::boolean: return write_restored<bool>;
        case NumberKind::signed_integer:
            return integer_writer<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(member.number_bytes);
        case NumberKind::unsigned_integer:
            return integer_writer<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(member.number_bytes);
        case NumberKind::quaternion: return write_restored<Quat>;
        case NumberKind::real:
        case NumberKind::angle:
        case NumberKind::none: break;
    }
    if (member.number_count == 3) return write_restored<Vec3>;
    if (member.number_count == 2) return write_restored<Vec2>;
    return member.number_bytes == sizeof(float) ? write_restored<float> : write_restored<double>;
}

}  // namespace

Value TracedClass::Member::value_of(const Lane* lanes) const {
    return to_value([&](ValueWriter& out) { writer_for (*this)(out, *quantiser, lanes); },
                    [](const AnchorPtr& /*target*/) { return Value{}; });
}

TracedClass::TracedClass(const ClassLayout& layout)
    : name(layout.type.class_name()), plans(layout.plans().begin(), layout.plans().end()) {
    for (std::size_t index = 0; index < plans.size(); ++index) {
        const Property& property = layout.properties[index];
        if (!is_traced_as_lanes(property)) {
            members.push_back({.name = property.name, .slot = tape_count++});
            continue;
        }
        const NumberFormat& format = property.format;
        members.push_back({property.name, property.quantiser, format.kind, format.bytes, format.count, lane_count});
        lane_count += plans[index].lane_count;
    }
}

}  // namespace sheaf::detail
