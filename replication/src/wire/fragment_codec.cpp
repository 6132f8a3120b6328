#include "wire/fragment_codec.hpp"

#include <sheaf/replication/limits.hpp>

namespace sheaf::detail {
namespace {

constexpr unsigned fragment_length_order = 8;
/// Only the last fragment may be shorter. This bounds how many a peer can make us keep for the bytes that it sends.
constexpr std::size_t min_fragment_bytes = 256;

}  // namespace

void write_fragment(BitWriter& out, const Fragment& fragment) {
    out.write_varint(fragment.message_id, 4);
    out.write_varint(fragment.count - 1);
    if (fragment.count > 1) out.write_varint(fragment.index, 4);
    out.write_varint(fragment.bits.size, fragment_length_order);
    out.append(fragment.bits);
}

Fragment read_fragment(BitReader& in) {
    Fragment fragment;
    fragment.message_id = in.read_varint(4);
    const std::size_t last_index = in.read_size();
    fragment.count = last_index + 1;
    if (last_index > 0) fragment.index = in.read_size(4);
    fragment.bits = in.read_view(in.read_size(fragment_length_order));
    const bool is_too_short = fragment.index < last_index && fragment.bits.size < min_fragment_bytes * 8;
    if (fragment.index > last_index || last_index > limits::partial_bytes / min_fragment_bytes || is_too_short)
        in.fail();
    return fragment;
}

}  // namespace sheaf::detail
