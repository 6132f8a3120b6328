#include "wire/guid_codec.hpp"

#include <sheaf/core/object/object.hpp>
#include <sheaf/replication/detail/world_guids.hpp>

namespace sheaf::detail {
namespace {

/// A match has few static GUIDs in use and many dynamic ones.
constexpr unsigned guid_order(bool is_static) {
    return is_static ? 3 : 10;
}

constexpr std::uint64_t max_guid_index = std::uint64_t{1} << 60U;
constexpr std::uint64_t max_near_distance = 256;

}  // namespace

void write_guid(BitWriter& out, NetGuid guid) {
    out.write_bool(guid.is_static());
    out.write_varint(guid.index(), guid_order(guid.is_static()));
}

NetGuid read_guid(BitReader& in) {
    const bool is_static = in.read_bool();
    const std::uint64_t index = in.read_varint(guid_order(is_static));
    if (index > max_guid_index) in.fail();
    return in.failed() ? NetGuid{} : NetGuid::make(index, is_static);
}

void write_guid_near(BitWriter& out, NetGuid guid, NetGuid actor) {
    const bool is_near =
        guid.is_static() == actor.is_static() && guid > actor && guid.index() - actor.index() <= max_near_distance;
    out.write_bool(is_near);
    if (is_near)
        out.write_varint(guid.index() - actor.index() - 1, 1);
    else
        write_guid(out, guid);
}

NetGuid read_guid_near(BitReader& in, NetGuid actor) {
    if (!in.read_bool()) return read_guid(in);
    const std::uint64_t gap = in.read_varint(1);
    if (gap >= max_near_distance) in.fail();
    return in.failed() ? NetGuid{} : NetGuid::make(actor.index() + gap + 1, actor.is_static());
}

NetGuid guid_of(const AnchorPtr& target) {
    if (const Object* object = target.object()) return object->net_guid();
    return target.state() == RefState::pending ? target.get()->guid : NetGuid{};
}

}  // namespace sheaf::detail
