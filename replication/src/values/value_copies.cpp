#include "values/value_copies.hpp"

#include <sheaf/replication/limits.hpp>

#include <algorithm>

namespace sheaf::detail {

const ContainerCopy::Orders& ContainerCopy::orders() const {
    if (cached_orders) return cached_orders;
    std::vector<std::int64_t> sorted;
    sorted.reserve(elements.size());
    for (const auto& [id, element] : elements) sorted.push_back(element.order);
    std::ranges::sort(sorted);
    return cached_orders = std::make_shared<const std::vector<std::int64_t>>(std::move(sorted));
}

void ContainerCopy::list_edits(Version baseline, std::vector<std::uint64_t>& removed, SetElements& set) const {
    removed.clear();
    set.clear();
    if (baseline == 0) {
        for (const auto& [id, element] : elements) set.emplace_back(id, &element);
        return;
    }
    for (auto each = edits.rbegin(); each != edits.rend() && each->version > baseline; ++each)
        removed.push_back(each->id);
    std::ranges::sort(removed);
    removed.erase(std::ranges::unique(removed).begin(), removed.end());
    for (const std::uint64_t id : removed) {
        if (const auto element = elements.find(id); element != elements.end()) set.emplace_back(id, &element->second);
    }
    std::erase_if(removed, [&](std::uint64_t id) {
        return std::ranges::binary_search(set, id, {}, &SetElements::value_type::first);
    });
}

StructCopy::Slice StructCopy::Cursor::take(MemberSize size) {
    const Slice member{rest_.bits.slice(0, size.bits), rest_.references.first(size.references)};
    rest_ = {rest_.bits.slice(size.bits, rest_.bits.size - size.bits), rest_.references.subspan(size.references)};
    return member;
}

void StructCopy::assign(const Blob& value, std::span<const MemberSize> sizes, Version version) {
    const bool is_recounted = sizes.size() != members.size();
    if (is_recounted) recounted_at = version;
    members.resize(sizes.size());
    Cursor before(*this);
    Cursor now(value);
    for (std::size_t index = 0; index < sizes.size(); ++index) {
        if (is_recounted || before.take(members[index].size) != now.take(sizes[index]))
            members[index] = {sizes[index], version};
    }
    static_cast<Blob&>(*this) = value;
}

void StructPatcher::clear() {
    sizes_.clear();
    bits_.clear();
    blob_.references.clear();
}

void StructPatcher::append(const StructCopy::Slice& member) {
    sizes_.push_back(
        {static_cast<std::uint32_t>(member.bits.size), static_cast<std::uint32_t>(member.references.size())});
    bits_.append(member.bits);
    blob_.references.insert(blob_.references.end(), member.references.begin(), member.references.end());
}

void StructPatcher::cut(const StructCopy& value, const StructCopy& defaults, Version baseline) {
    clear();
    patch_.members.clear();
    patch_.new_count.reset();
    if (baseline == 0 || baseline < value.recounted_at)
        patch_.new_count = static_cast<std::uint32_t>(value.members.size());
    StructCopy::Cursor values(value);
    StructCopy::Cursor default_values(defaults);
    for (std::uint32_t index = 0; index < value.members.size(); ++index) {
        const auto& [size, changed_at] = value.members[index];
        const StructCopy::Slice member = values.take(size);
        const bool is_sent = patch_.new_count ? index >= defaults.members.size() ||
                                                    member != default_values.take(defaults.members[index].size)
                                              : changed_at > baseline;
        if (!is_sent) continue;
        patch_.members.push_back({index, size});
        append(member);
    }
    blob_.bits.assign(bits_.view());
}

Result<> StructPatcher::apply(const MemberPatch& patch, const Blob& sent, const StructCopy& held,
                              const StructCopy& defaults) {
    clear();
    const StructCopy& base = patch.new_count ? defaults : held;
    StructCopy::Cursor base_values(base);
    StructCopy::Cursor sent_values(sent);
    auto next = patch.members.begin();
    for (std::size_t index = 0; index < patch.new_count.value_or(held.members.size()); ++index) {
        const bool is_in_base = index < base.members.size();
        const StructCopy::Slice kept = base_values.take(is_in_base ? base.members[index].size : MemberSize{});
        if (next != patch.members.end() && next->index == index)
            append(sent_values.take(next++->size));
        else if (is_in_base)
            append(kept);
        else
            return Error{"it lacks a member"};
        if (bits_.size() / 8 + blob_.references.size() > limits::bunch_bytes)
            return Error{"it is larger than limits::bunch_bytes"};
    }
    if (next != patch.members.end()) return Error{"it has a member too many"};
    blob_.bits.assign(bits_.view());
    return {};
}

}  // namespace sheaf::detail
