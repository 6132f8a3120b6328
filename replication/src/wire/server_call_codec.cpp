#include "wire/server_call_codec.hpp"

#include <algorithm>

namespace sheaf::detail {
namespace {

constexpr unsigned unreliable_length_order = 7;

void write_object_name(BitWriter& out, const ObjectName& name) {
    std::vector<Export> exports;
    exports.reserve(name.path.size());
    std::vector<const Export*> chain;
    std::ranges::for_each(name.path.rbegin(), name.path.rend(), [&](const std::string& part) {
        chain.push_back(&exports.emplace_back(Export{.guid = NetGuid::by_path(), .name = part, .no_load = true}));
    });
    write_export(out, chain, name.base);
}

ObjectName read_object_name(BitReader& in) {
    std::vector<Export> exports;
    ObjectName name{read_export(in, exports)};
    if (!exports.empty()) name.base = exports.front().outer;
    for (Export& entry : exports) {
        // A client assigns no GUIDs.
        if (entry.guid != NetGuid::by_path()) in.fail();
        name.path.push_back(std::move(entry.name));
    }
    return name;
}

}  // namespace

void write_server_call(BitWriter& out, const ServerCall& call) {
    write_object_name(out, call.target);
    out.write_varint(call.rpc, 1);
    out.write_bool(call.is_request);
    out.write_varint(call.references.size());
    for (const ObjectName& reference : call.references) write_object_name(out, reference);
    out.append(call.arguments);
}

ServerCall read_server_call(BitReader& in) {
    ServerCall call;
    call.target = read_object_name(in);
    call.rpc = in.read_size(1);
    call.is_request = in.read_bool();
    for (std::uint64_t left = in.read_varint(); left > 0 && !in.failed(); --left) {
        call.references.push_back(read_object_name(in));
    }
    call.arguments = in.read_view(in.remaining());
    return call;
}

void write_call_piece(BitWriter& out, const CallPiece& piece) {
    out.write_bool(true);
    out.write_bool(piece.is_reliable);
    if (piece.is_reliable) return write_fragment(out, piece.fragment);
    out.write_varint(piece.fragment.bits.size, unreliable_length_order);
    out.append(piece.fragment.bits);
}

std::optional<CallPiece> read_call_piece(BitReader& in) {
    if (!in.read_bool()) return std::nullopt;
    CallPiece piece{.is_reliable = in.read_bool()};
    if (piece.is_reliable)
        piece.fragment = read_fragment(in);
    else
        piece.fragment = {.count = 1, .bits = in.read_view(in.read_size(unreliable_length_order))};
    return in.failed() ? std::nullopt : std::optional(piece);
}

}  // namespace sheaf::detail
