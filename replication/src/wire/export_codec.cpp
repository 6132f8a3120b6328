#include "wire/export_codec.hpp"

#include "wire/guid_codec.hpp"

#include <sheaf/core/object/object.hpp>

namespace sheaf::detail {
namespace {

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
