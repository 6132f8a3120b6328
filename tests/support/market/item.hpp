#pragma once

#include <sheaf/serialize.hpp>

#include <string>

namespace market {

struct Item {
    int price = 0;
    std::string label;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(price), CEREAL_NVP(label));
    }
};

}  // namespace market
