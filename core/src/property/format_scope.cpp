#include <sheaf/core/detail/format_scope.hpp>

#include <algorithm>

namespace sheaf::detail {

void FormatScope::choose_format(const ValuePart& part) {
    if (chosen_at_ != 0) return;
    if (part.kind == ValuePart::Kind::key && format_ != nullptr) {
        // A map's format is for its values.
        format_ = nullptr;
        chosen_at_ = depth_;
    } else if (part.owner.type != nullptr) {
        const auto found = std::ranges::find_if(
            formats_, [&](const InnerFormat& each) { return each.member != nullptr && each.matches(part); });
        if (found == formats_.end()) return;
        format_ = &*found;
        chosen_at_ = depth_;
        numbers_ = 0;
    }
}

void FormatScope::end_choice() {
    format_ = formats_.front().member == nullptr ? &formats_.front() : nullptr;
    chosen_at_ = 0;
    numbers_ = 0;
}

}  // namespace sheaf::detail
