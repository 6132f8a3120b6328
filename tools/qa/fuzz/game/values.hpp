#pragma once

#include <sheaf/core/world/actor.hpp>
#include <sheaf/serialize.hpp>

#include <cereal/types/map.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace sheaf::fuzz {

enum class Grade : std::uint8_t { plain, fine };

struct Label {
    std::string text{};
    std::int16_t rank = 0;
    std::optional<Vec2> place{};

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(text), CEREAL_NVP(rank), CEREAL_NVP(place));
    }
};

/// A recursive type, so a peer controls its depth.
struct Parcel {
    Label label{};
    Grade grade = Grade::plain;
    Ref<Actor> addressee{};
    std::map<std::string, std::uint32_t> tolls{};
    std::vector<Parcel> inner{};

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(label), CEREAL_NVP(grade), CEREAL_NVP(addressee), CEREAL_NVP(tolls), CEREAL_NVP(inner));
    }
};

inline Parcel full_parcel(const Ref<Actor>& addressee) {
    return {{"tea", -3, Vec2(1, 2)}, Grade::fine, addressee, {{"bridge", 70}}, {{.addressee = addressee}, {}}};
}

}  // namespace sheaf::fuzz
