#include "authority/encode/shape_finder.hpp"

#include <algorithm>

namespace sheaf::detail {

void ShapeFinder::start(const ObjectRecord& record, Version baseline) {
    const ClassPlan plans = record.layout->plans();
    first_field_ = record.layout->first_field;
    if (needed_.size() < plans.size()) needed_.resize(plans.size());
    if (favours_repeats_ && kept_.size() < first_field_ + plans.size()) kept_.resize(first_field_ + plans.size());
    const auto send_all_whole = [&] { std::fill_n(needed_.begin(), plans.size(), NumberShape{}); };
    send_all_whole();

    // Walking a long history would cost more than the bits that it saves.
    std::size_t steps_left = 128 + 8 * plans.size();
    for (ValueHistory::Head head = record.history; head.version > baseline;) {
        const ValueHistory::Entry* entry = history_.find(head);
        if (entry == nullptr || steps_left-- == 0) return send_all_whole();
        const FieldPlan& plan = plans[entry->property];
        needed_[entry->property].cover(plan, entry->lane, entry->held, record.values.lanes(plan)[entry->lane]);
        head = entry->older(head);
    }
}

NumberShape ShapeFinder::keep_or_replace(std::size_t index, const FieldPlan& plan) {
    constexpr unsigned usual_shape_bits = 16;
    const NumberShape needed = needed_[index];
    Kept& kept = kept_[first_field_ + index];
    if (needed != kept.shape && needed.width_code <= kept.shape.width_code &&
        (needed.changed & ~kept.shape.changed) == 0) {
        unsigned wasted = kept.wasted_bits;
        for (std::size_t lane = 0; lane < plan.lane_count; ++lane)
            wasted += kept.shape.bits_of(plan, lane) - needed.bits_of(plan, lane);
        if (wasted <= usual_shape_bits) {
            kept.wasted_bits = static_cast<std::uint16_t>(wasted);
            return kept.shape;
        }
    }
    kept = {needed};
    return needed;
}

}  // namespace sheaf::detail
