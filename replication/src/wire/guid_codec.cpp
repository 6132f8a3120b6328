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

constexpr unsigned export_flag_bits = 3;
constexpr std::uint64_t has_path_flag = 1;
constexpr std::uint64_t no_load_flag = 2;
constexpr std::uint64_t has_checksum_flag = 4;

/// Room for `Default__` before the longest name.
constexpr std::size_t max_export_name_bytes = max_name_bytes + 9;

NetGuid read_export_at(BitReader& in, std::vector<Export>& exports, std::size_t depth) {
    if (depth > max_export_depth) in.fail();
    const NetGuid guid = read_guid(in);
    if (!guid) return {};
    const std::uint64_t flags = in.read(export_flag_bits);
    if ((flags & has_path_flag) == 0) return guid;

    Export entry{.guid = guid, .no_load = (flags & no_load_flag) != 0};
    entry.outer = read_export_at(in, exports, depth + 1);
    entry.name = in.read_string(max_export_name_bytes);
    if ((flags & has_checksum_flag) != 0) entry.checksum = static_cast<std::uint32_t>(in.read(32));
    if (entry.name.empty()) in.fail();
    if (in.failed()) return {};
    exports.push_back(std::move(entry));
    return guid;
}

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

void write_export(BitWriter& out, std::span<const Export* const> chain, NetGuid known_outer) {
    if (chain.empty()) {
        write_guid(out, known_outer);
        if (known_outer) out.write(0, export_flag_bits);
        return;
    }
    const Export& entry = *chain.front();
    write_guid(out, entry.guid);
    out.write(has_path_flag | (entry.no_load ? no_load_flag : 0) | (entry.checksum ? has_checksum_flag : 0),
              export_flag_bits);
    write_export(out, chain.subspan(1), known_outer);
    out.write_string(entry.name);
    if (entry.checksum) out.write(*entry.checksum, 32);
}

NetGuid read_export(BitReader& in, std::vector<Export>& exports) {
    return read_export_at(in, exports, 0);
}

}  // namespace sheaf::detail
