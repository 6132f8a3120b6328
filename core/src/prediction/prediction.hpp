#pragma once

#include "prediction/predicted_state.hpp"
#include "prediction/stride.hpp"

#include <deque>
#include <vector>

namespace sheaf::detail {

/// What a client keeps for one object while it predicts it.
struct Prediction {
    /// The result for the last input that the server has taken. For a new stand-in, its first values.
    PredictedState confirmed;
    /// One for each later input. Those from before a stand-in's spawn are empty.
    std::deque<PredictedState> results;
    /// What the properties hold outside the steps. Empty if the server does not send the object.
    PredictedState server;
    std::vector<Stride> strides;

    [[nodiscard]] const PredictedState& latest() const {
        return results.empty() || results.back().empty() ? confirmed : results.back();
    }

    /// Keeps that many results, the newest.
    void drop_acked(std::size_t unacked) {
        for (; results.size() > unacked; results.pop_front()) {
            if (!results.front().empty()) confirmed = std::move(results.front());
        }
    }
};

}  // namespace sheaf::detail
