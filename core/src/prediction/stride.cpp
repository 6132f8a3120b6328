#include "prediction/stride.hpp"

#include <algorithm>
#include <utility>

namespace sheaf::detail {

void Stride::correct() {
    const NumberFormat& format = value_->property().format;
    const Point corrected = value_->exact();
    if (is_drawn() && teleports_ != value_->teleports())
        value_->clear_errors();
    else if (is_drawn())
        value_->add_error(Fades::Cause::correction, offset_between(format, corrected, from_));
    to_ = moved(format, corrected, offset_between(format, from_, to_));
    from_ = corrected;
    value_->take_teleport();
}

void Stride::aim(double phase, Seconds tick_interval) {
    const NumberFormat& format = value_->property().format;
    const Point drawn = blend(format, from_, to_, phase);
    is_jump_ = value_->take_teleport();
    to_ = is_jump_ ? from_ : value_->exact();
    if (!is_drawn()) return;
    value_->add_error(Fades::Cause::input, offset_between(format, blend(format, from_, to_, phase), drawn),
                      std::min(2 * tick_interval, Fades::usual_time));
}

void Stride::arrive() {
    from_ = to_ = value_->exact();
    if (std::exchange(is_jump_, false) && is_drawn()) value_->clear_errors();
}

void Stride::draw(double phase, Seconds handover) const {
    value_->drive(Interpolated::Source::prediction, blend(value_->property().format, from_, to_, phase), handover);
}

void Stride::forget_teleports() {
    teleports_ = value_->teleports();
    value_->take_teleport();
}

}  // namespace sheaf::detail
