#pragma once

#include <sheaf/core/base/net_guid.hpp>
#include <sheaf/core/detail/function_ref.hpp>

#include <bitset>
#include <unordered_map>

namespace sheaf::detail {

/// A set of static GUIDs. It takes about a bit for each, since they are assigned in runs, and shrinks as they leave.
class GuidSet {
public:
    void insert(NetGuid guid) { pages_[guid.index() / page_size].set(guid.index() % page_size); }
    void erase(NetGuid guid) { pages_[guid.index() / page_size].reset(guid.index() % page_size); }
    void clear() {
        if (!pages_.empty()) pages_.clear();
    }
    bool contains(NetGuid guid) const {
        const auto page = pages_.find(guid.index() / page_size);
        return page != pages_.end() && page->second.test(guid.index() % page_size);
    }
    void erase_if(FunctionRef<bool(NetGuid)> predicate) {
        for (auto& [number, bits] : pages_) {
            for (std::size_t bit = 0; bit < page_size; ++bit) {
                if (bits.test(bit) && predicate(NetGuid::make(number * page_size + bit, true))) bits.reset(bit);
            }
        }
        std::erase_if(pages_, [](const auto& page) { return page.second.none(); });
    }

private:
    static constexpr std::size_t page_size = 1024;

    std::unordered_map<std::uint64_t, std::bitset<page_size>> pages_;
};

}  // namespace sheaf::detail
