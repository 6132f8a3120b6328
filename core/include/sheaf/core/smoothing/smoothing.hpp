#pragma once

#include <sheaf/core/base/time.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/object/signal.hpp>

#include <cstdint>
#include <optional>
#include <string_view>

namespace sheaf {

namespace detail {
class Smoother;
}

class Object;

/// One predicted property for which the server's result was not this client's.
struct Correction {
    Object& object;
    std::string_view property;
    /// How far the two were apart: in degrees for a rotation, and in steps of its encoding unless it is made of floats.
    double distance = 0;
    /// The number of the last input that the server had taken.
    std::uint32_t input = 0;
};

/// The settings and counters of one engine's interpolation, prediction and lag compensation. See `Engine::smoothing`.
class SHEAF_CORE_API Smoothing {
public:
    Smoothing(const Smoothing&) = delete;
    Smoothing& operator=(const Smoothing&) = delete;

    /// The moment of `Engine::server_time` that interpolated properties show.
    Seconds view_time() const;

    /// On a client. While it is off, `smoothed` gives the newest value that has arrived.
    void set_interpolating(bool enabled) { is_interpolating_ = enabled; }
    bool is_interpolating() const { return is_interpolating_; }
    /// On a client. While it is off, inputs are sent but not predicted, and owned actors are interpolated like others.
    void set_predicting(bool enabled) { is_predicting_ = enabled; }
    bool is_predicting() const { return is_predicting_; }

    /// On a client, after a rollback: once for each property that caused it.
    Signal<const Correction&> corrected;

    /// How many inputs this client has predicted, and how many times the server's result differed.
    std::uint64_t predicted_steps() const { return predicted_steps_; }
    std::uint64_t corrections() const { return corrections_; }

    /// On the authority: how far back `as_seen_by` may go, whatever a client claims. The default and maximum is 1 s,
    /// and at under 16 ticks a second it is 16 ticks, up to 2 s. Throws `std::invalid_argument` for a limit outside
    /// that.
    void set_max_rewind(Seconds limit);
    [[nodiscard]] Seconds max_rewind() const;

    /// For a listen server or a standalone game that draws between ticks; call it before each frame. `smoothed` then
    /// interpolates between the last two ticks. Without this call, it gives the exact value in those modes.
    void set_time_since_tick(Seconds elapsed);

private:
    friend class detail::Smoother;

    explicit Smoothing(detail::Smoother& smoother) : smoother_(smoother) {}

    detail::Smoother& smoother_;
    bool is_interpolating_ = true;
    bool is_predicting_ = true;
    std::uint64_t predicted_steps_ = 0;
    std::uint64_t corrections_ = 0;
    std::optional<Seconds> max_rewind_;
};

}  // namespace sheaf
