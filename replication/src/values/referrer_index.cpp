#include "values/referrer_index.hpp"

#include <algorithm>
#include <tuple>

namespace sheaf::detail {

std::vector<ReferrerIndex::Referrer> ReferrerIndex::referrers_of(std::span<const NetGuid> targets) {
    std::vector<Referrer> referrers;
    for (const NetGuid target : targets) {
        for (auto entry = entries_.lower_bound({target}); entry != entries_.end() && entry->first.target == target;
             ++entry)
            referrers.push_back({entry->second.holder, entry->first.property, entry->first.element});
    }
    references_visited_ += referrers.size();
    std::ranges::sort(referrers, {},
                      [](const Referrer& each) { return std::tuple(each.holder->guid, each.property, each.element); });
    referrers.erase(std::ranges::unique(referrers).begin(), referrers.end());
    return referrers;
}

void ReferrerIndex::count(Referrer referrer, const Blob& value, std::ptrdiff_t step) {
    references_visited_ += value.references.size();
    for (const NetGuid target : value.references) {
        if (!target || target == gone_guid) continue;
        const auto entry =
            entries_.try_emplace({target, referrer.holder->guid, referrer.property, referrer.element}).first;
        entry->second.holder = referrer.holder;
        entry->second.count += step;
        if (entry->second.count <= 0) entries_.erase(entry);
    }
}

void ReferrerIndex::count_all(ObjectCopy& holder, std::ptrdiff_t step) {
    const ClassLayout& layout = *holder.layout;
    for (std::size_t index = 0; index < layout.properties.size(); ++index) {
        if (layout[index].is_serialised()) {
            count({&holder, index}, holder.values.blob(layout[index]), step);
        } else if (layout[index].is_container()) {
            for (const auto& [id, element] : holder.values.container(layout[index]).elements) {
                count({&holder, index, id}, element.value, step);
            }
        }
    }
}

}  // namespace sheaf::detail
