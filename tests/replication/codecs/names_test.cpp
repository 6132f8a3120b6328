#include "round_trip.hpp"
#include "wire/guid_codec.hpp"

#include <algorithm>

namespace codecs {

TEST_CASE("A GUID is read back, by itself and beside any actor's") {
    check_always([] {
        const NetGuid actor = any_guid();
        const NetGuid sent = either() ? NetGuid{actor.value + any_natural(10)} : NetGuid{any_natural(60)};
        expect_round_trip([&](BitWriter& out) { write_guid(out, sent); },
                          [&](BitReader& in) { return read_guid(in) == sent; });
        expect_round_trip([&](BitWriter& out) { write_guid_near(out, sent, actor); },
                          [&](BitReader& in) { return read_guid_near(in, actor) == sent; });
    });
}

TEST_CASE("An export is read back outers first, from the top or from a known outer") {
    check_always([] {
        const NetGuid known = either() ? any_guid() : NetGuid{};
        NetGuid innermost = known;
        const std::vector<Export> sent = some(either() ? 3 : max_export_depth, [&] {
            Export entry{any_guid(), innermost, any_bytes() + "x", either()};
            if (either()) entry.checksum = static_cast<std::uint32_t>(any_natural(32));
            innermost = entry.guid;
            return entry;
        });
        std::vector<const Export*> chain;
        for (const Export& entry : sent) chain.insert(chain.begin(), &entry);
        expect_round_trip([&](BitWriter& out) { write_export(out, chain, known); },
                          [&](BitReader& in) {
                              std::vector<Export> read;
                              return read_export(in, read) == innermost && read == sent;
                          });
    });
}

}  // namespace codecs
