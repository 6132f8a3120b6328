#pragma once

namespace sheaf {

/// One band of `ClassBuilder::update_rate_by_distance`: a viewer within `distance` gets that many updates a second.
struct DistanceRate {
    double distance = 0;
    double hertz = 0;
};

}  // namespace sheaf
