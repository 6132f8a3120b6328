#pragma once

#include "why/question.hpp"
#include "why/timeline.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sheaf::trace {

/// Follows the server's trace for whether one client is there, and for the ticks that the trace lacks.
class Presence {
public:
    explicit Presence(const Question& question) : client_(question.client), connection_(question.connection) {}

    void read(const Content& content, Timeline& timeline);

    [[nodiscard]] bool has_joined() const { return has_joined_; }
    [[nodiscard]] std::optional<std::uint64_t> away_since() const { return away_since_; }
    /// If it left while the trace was off, this is the tick at which that began.
    [[nodiscard]] std::optional<std::uint64_t> left_at() const { return is_unlisted_ ? gaps_.back().first : left_at_; }
    /// As in `ada left at tick 9`. Only for a client that has left.
    [[nodiscard]] std::string departure() const;
    /// Why the server ended the connection. Empty if it did not.
    [[nodiscard]] const std::string& dismissal() const { return dismissal_; }

    /// Whether the trace has been looking ever since that tick.
    [[nodiscard]] bool covers_all_since(std::uint64_t tick) const {
        return tick >= began_at_ && !off_since_ && (gaps_.empty() || tick >= gaps_.back().second);
    }
    /// Whether a source filter may have left out something that concerns the client.
    [[nodiscard]] bool is_filtered() const {
        return !filter_.empty() && filter_ != "conn=" + primary_ && filter_ != "conn=" + std::to_string(connection_);
    }
    /// Adds a note for each part of the match that the trace lacks.
    void add_notes(std::vector<std::string>& notes) const;
    /// The tick since which the trace has been off, if it is.
    [[nodiscard]] std::optional<std::uint64_t> off_since() const { return off_since_; }

private:
    void read_switch(const Event& record, Timeline& timeline);
    void read_connection(const Event& record, Timeline& timeline);
    void read_event(const Event& event, Timeline& timeline);

    std::string client_;
    std::uint32_t connection_;
    std::string primary_;
    bool has_joined_ = false;
    std::optional<std::uint64_t> away_since_;
    std::optional<std::uint64_t> left_at_;
    bool is_unlisted_ = false;  ///< The trace has resumed, and has not listed the client again.
    std::string dismissal_;
    std::string way_of_leaving_ = "left";

    std::uint64_t began_at_ = 0;
    std::string filter_;
    std::optional<std::uint64_t> off_since_;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> gaps_;  ///< When it stopped, and when it resumed.
};

}  // namespace sheaf::trace
