#include "record/decision_writer.hpp"

#include <bit>

namespace sheaf::detail {

void DecisionWriter::write(const ClientConnection& client, ActorId actor, NetGuid object, const Decision& decision) {
    text_.clear();
    text_.text(decision.about);
    text_.text(decision.property);
    text_.text(decision.state);
    text_.natural(decision.variant);
    text_.byte(decision.clears);
    text_.text(decision.details);
    // Most decisions differ from the one before only in their connection, their actor and their distance.
    if (text_.view() != last_text_) {
        last_text_ = text_.view();
        frames_.begin(Entry::decision_text).append(last_text_);
    }

    FrameOut& out = frames_.begin(Entry::decision);
    out.natural(client.player.id());
    out.natural(actor);
    out.guid(object);
    out.byte(decision.distance.has_value());
    if (decision.distance) out.fixed(std::bit_cast<std::uint32_t>(*decision.distance), 4);
}

}  // namespace sheaf::detail
