#include "replay/stored_value.hpp"
#include "round_trip.hpp"
#include "values/blob.hpp"

#include <sheaf/core/detail/property_traits.hpp>
#include <sheaf/core/object/object.hpp>
#include <sheaf/replication/detail/world_guids.hpp>
#include <sheaf/serialize.hpp>

#include <cereal/types/map.hpp>

#include <cmath>
#include <tuple>

namespace codecs {

/// Pending references are equal only if they share an anchor, as those of one client do.
struct Pointer {
    Ref<Object> ref;

    bool operator==(const Pointer& other) const { return guid_of(ref.anchor()) == guid_of(other.ref.anchor()); }
};

struct Sample {
    bool flag = false;
    std::int8_t tiny = 0;
    std::uint16_t small = 0;
    std::int32_t medium = 0;
    std::uint64_t large = 0;
    std::pair<float, double> reals{};
    std::optional<std::string> text{};
    Pointer target{};
    std::map<std::int64_t, std::string> table{};
    std::vector<Sample> inner{};

    bool operator==(const Sample&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
        archive(flag, tiny, small, medium, large, reals, text, target.ref, table, inner);
    }
};

constexpr const ValueType& sample_type = value_type_of<Sample>;
constexpr auto as_pending = [](NetGuid guid) { return AnchorPtr::make(nullptr, guid); };
constexpr auto as_guid = [](const AnchorPtr& target) { return guid_of(target); };

Sample any_sample(std::size_t most_inner = 2) {
    const double real = any_real();
    Sample sample{either(),
                  static_cast<std::int8_t>(any_integer(8)),
                  static_cast<std::uint16_t>(any_natural(16)),
                  static_cast<std::int32_t>(any_integer(32)),
                  any_natural(),
                  {static_cast<float>(any_integer()) / 8, std::isnan(real) ? 0 : real}};
    if (either()) sample.text = any_bytes();
    if (either()) sample.target.ref = Ref<Object>(as_pending(any_guid()));
    for (const std::int64_t key : some(2, [] { return any_integer(); })) sample.table[key] = any_bytes();
    sample.inner = some(most_inner, [&] { return any_sample(most_inner - 1); });
    return sample;
}

TEST_CASE("The bit archive reads back a struct, and refuses one with bits or references too few or too many") {
    check_always([] {
        const Sample sent = any_sample();
        const Blob blob = BlobEncoder().encode(sample_type, &sent, as_guid);
        Sample read = any_sample();
        const auto is_read = [&](const Blob& each) {
            return static_cast<bool>(decode_blob(each, as_pending, sample_type, &read));
        };
        expect(is_read(blob) && read == sent);

        expect(!is_read({BitString(blob.bits.view().slice(0, below(blob.bits.size()))), blob.references}));
        BitWriter longer;
        longer.append(blob.bits.view());
        longer.write_bool(either());
        expect(!is_read({BitString(longer.view()), blob.references}));
        for (const std::size_t count : {blob.references.size() - 1, blob.references.size() + 1}) {
            Blob other = blob;
            other.references.resize(count);
            expect(!is_read(other));
        }
    });
}

constexpr auto no_row = [](const std::type_info& /*type*/, std::string_view /*path*/) -> const TableRow* {
    return nullptr;
};

TEST_CASE("Both archives refuse an integer that its reader's type cannot hold") {
    check_always([] {
        const std::int64_t sent = any_integer(24);
        const ValueType& wide = value_type_of<std::int64_t>;
        const ValueType& narrow = value_type_of<std::int16_t>;
        const bool fits = sent >= INT16_MIN && sent <= INT16_MAX;
        std::int16_t read = 0;
        expect(static_cast<bool>(decode_blob(BlobEncoder().encode(wide, &sent, as_guid), as_pending, narrow, &read)) ==
               fits);
        replay::ByteWriter stored;
        replay::store_value(stored, wide, &sent, as_guid);
        expect(replay::load_value(stored.view(), narrow, &read, no_row) == fits);
        expect(!fits || read == sent);
    });
}

TEST_CASE("A replay's numbers and texts are read back, and fail the reader if cut short") {
    check_always([] {
        const std::uint64_t natural = any_natural();
        const std::int64_t integer = any_integer();
        const auto width = static_cast<unsigned>(below(9));
        const std::string text = any_bytes(200);
        replay::ByteWriter out;
        out.natural(natural);
        out.integer(integer);
        out.fixed(natural, width);
        out.text(text);
        for (const std::size_t size : std::initializer_list<std::size_t>{out.view().size(), below(out.view().size())}) {
            replay::ByteReader in(out.view().substr(0, size));
            const std::tuple read{in.natural(), in.integer(), in.fixed(width), in.text()};
            const bool is_same = read == std::tuple(natural, integer, low_bits(natural, width * 8), text);
            expect(size == out.view().size() ? is_same && in.at_end() && !in.failed() : in.failed());
        }
    });
}

TEST_CASE("A replay reads back a struct, and refuses one with bytes too few or too many") {
    check_always([] {
        const Sample sent = any_sample();
        replay::ByteWriter out;
        replay::store_value(out, sample_type, &sent, as_guid);
        Sample read = any_sample();
        expect(replay::load_value(out.view(), sample_type, &read, no_row) && read == sent);
        expect(!replay::load_value(out.view().substr(0, below(out.view().size())), sample_type, &read, no_row));
        out.byte(below(256));
        expect(!replay::load_value(out.view(), sample_type, &read, no_row));
    });
}

}  // namespace codecs
