#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace sheaf::trace {

struct Moment {
    std::uint64_t tick = 0;
    std::string text;
    bool is_routine = false;
};

/// Sentences in order of time. Of a long run of routine ones it keeps only the start and the end.
class Timeline {
public:
    void add(std::uint64_t tick, std::string text);
    void add_routine(std::uint64_t tick, std::string text);
    /// Puts in another side's moments, after this one's of the same tick.
    void merge(const Timeline& other);
    void drop_routine();
    /// If its first moments are later than that tick, they move to it.
    void start_by(std::uint64_t tick);

    const std::vector<Moment>& moments() const { return moments_; }

private:
    std::vector<Moment> moments_;
    std::size_t run_ = 0;  ///< Routine moments since the last that was not, folded ones too.
};

}  // namespace sheaf::trace
