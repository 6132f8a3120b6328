// The bit archive. An input is a byte that chooses a type, a byte for its count of references and of padding bits, and
// the bits of a value.

#include "game/values.hpp"
#include "pieces.hpp"
#include "target.hpp"
#include "values/blob.hpp"

#include <sheaf/core/detail/property_traits.hpp>
#include <sheaf/observers/json.hpp>
#include <sheaf/replication/detail/world_guids.hpp>

#include <cereal/types/array.hpp>
#include <cereal/types/bitset.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/deque.hpp>
#include <cereal/types/list.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/variant.hpp>

#include <algorithm>
#include <array>
#include <tuple>

namespace sheaf::fuzz {
namespace {

using Scalars = std::tuple<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint32_t, std::int64_t, std::uint64_t,
                           float, double, Grade, Rotator, SubclassOf<Actor>>;
using Lists = std::pair<std::vector<std::vector<bool>>, std::vector<std::optional<Ref<Object>>>>;

/// What cereal reads with code of its own.
struct Shelves {
    std::deque<Label> queue{};
    std::list<std::set<std::int32_t>> sets{};
    std::array<std::uint16_t, 2> pair{};
    std::variant<std::monostate, std::string, Ref<Actor>> either{};
    std::bitset<70> flags{};
    std::chrono::milliseconds age{};

    template <class Archive>
    void serialize(Archive& archive) {
        archive(queue, sets, pair, either, flags, age);
    }
};

struct Chain {
    std::int32_t link = 0;
    std::unique_ptr<Chain> next{};

    template <class Archive>
    void serialize(Archive& archive, std::uint32_t /*version*/) {
        archive(link, next);
    }
};

constexpr std::array archive_types{&detail::value_type_of<Scalars>, &detail::value_type_of<Lists>,
                                   &detail::value_type_of<Parcel>, &detail::value_type_of<Shelves>,
                                   &detail::value_type_of<Chain>};

detail::Blob encode_value(const detail::ValueType& type, const void* value) {
    return detail::BlobEncoder().encode(type, value, [](const detail::AnchorPtr& to) { return detail::guid_of(to); });
}

/// Reads the blob and writes what it read. Nothing if it is refused.
std::optional<detail::Blob> rewrite(const detail::Blob& blob, const detail::ValueType& type) {
    std::optional<detail::Blob> again;
    type.with_temporary([&](void* value) {
        const auto as_pending = [](NetGuid guid) { return detail::AnchorPtr::make(nullptr, guid); };
        if (decode_blob(blob, as_pending, type, value)) again = encode_value(type, value);
    });
    return again;
}

bool run_archive(std::string_view input) {
    const detail::ValueType& type = *archive_types.at(take_byte(input) % archive_types.size());
    const std::uint8_t counts = take_byte(input);
    const std::size_t padding = std::min<std::size_t>(counts % 8, input.size() * 8);
    detail::Blob blob{detail::BitString({bytes_of(input).data(), 0, input.size() * 8 - padding})};
    for (std::uint64_t i = 0; i < counts / 8U; ++i) blob.references.push_back(i == 2 ? detail::gone_guid : NetGuid{i});

    const std::optional<detail::Blob> once = rewrite(blob, type);
    if (!once) return false;
    require(rewrite(*once, type) == once, "a value that was read changes when it is written and read again");
    static const Engine engine({});
    require_plain_text(detail::to_json(blob_to_value(blob, type, {}, engine)));
    return true;
}

template <class T>
std::string archive_seed(const T& value) {
    const detail::ValueType& type = detail::value_type_of<T>;
    const detail::Blob blob = encode_value(type, &value);
    detail::BitWriter bits;
    bits.append(blob.bits.view());
    const auto index = static_cast<std::size_t>(std::ranges::find(archive_types, &type) - archive_types.begin());
    return as_byte(index) + as_byte(blob.references.size() * 8 + (8 - bits.size() % 8) % 8) + text_of(bits.bytes());
}

Inputs archive_seeds() {
    Chain chain;
    for (int link = 0; link < 12; ++link) chain = {link, std::make_unique<Chain>(std::move(chain))};
    return {archive_seed(Scalars{true, -3, 200, -300, 70'000, INT64_MIN, UINT64_MAX, 0.5F, 1e100, Grade::fine,
                                 Rotator{1, 2, 3}, SubclassOf<Actor>("Crate")}),
            archive_seed(Lists{{{true, false}, {}}, {std::nullopt, Ref<Object>()}}),
            archive_seed(full_parcel({})),
            archive_seed(Shelves{{{"a", 1}, {}}, {{1, 2}, {}}, {3, 4}, "text", 5, std::chrono::seconds(6)}),
            archive_seed(Shelves{.either = Ref<Actor>()}),
            archive_seed(chain)};
}

}  // namespace

Target archive_target() {
    return {"archive", Syntax::bits, run_archive, archive_seeds};
}

}  // namespace sheaf::fuzz
