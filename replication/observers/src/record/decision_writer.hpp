#pragma once

#include "authority/pipeline.hpp"
#include "journal/frame_writer.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sheaf::detail {

// A decision is read from the state that it left, so the code that decides knows nothing of traces. Reading one calls
// no game code and counts no work.

/// An actor on a connection, whose decisions may have changed.
struct DecisionPair {
    ActorId actor = 0;
    ConnectionIndex connection = 0;

    auto operator<=>(const DecisionPair&) const = default;
};

struct Decision {
    std::string_view about;
    std::string_view property{};
    std::string_view state;
    /// Another one, as for another rule, is a change even if the state stays.
    std::uint64_t variant = 0;
    /// It ends the last decision on its subject, and is written only if there is one.
    bool clears = false;
    std::string_view details{};  ///< A tape.
    std::optional<float> distance{};
};

/// Notes decisions. The decoder drops those that change nothing, so that the tick's thread need not remember one for
/// each actor and connection.
class DecisionWriter {
public:
    explicit DecisionWriter(FrameWriter& frames) : frames_(frames) {}

    void write(const ClientConnection& client, ActorId actor, NetGuid object, const Decision& decision);
    /// It is valid until the next tape is made.
    std::string_view tape_of(const Value::Record& details) { return frames_.tapes().of(details); }

private:
    FrameWriter& frames_;
    FrameOut text_;
    std::string last_text_;
};

}  // namespace sheaf::detail
