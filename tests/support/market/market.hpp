#pragma once

#include "item.hpp"

#include <sheaf/sheaf.hpp>

namespace market {

class Stall : public sheaf::Actor {
    SHEAF_CLASS(Stall, sheaf::Actor);

public:
    sheaf::Replicated<sheaf::Row<Item>> offer;
    sheaf::Replicated<int> takings = 0;

    /// Gives the takings after the sale.
    sheaf::Result<int> buy(sheaf::Row<Item> item) {
        if (!item) return sheaf::Error{"there is no such item"};
        takings += item->price;
        return takings.get();
    }

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::offer>("offer");
        type.property<&Self::takings>("takings");
        type.server_request<&Self::buy>("buy").open_to_all();
    }
};

}  // namespace market

SHEAF_DECLARE_MODULE(market);
