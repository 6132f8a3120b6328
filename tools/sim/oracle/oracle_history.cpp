// What the oracle was told of the server, as text.

#include "oracle/oracle.hpp"

#include <ostream>

namespace sim {
namespace {

std::string listed(Clients clients) {
    if (clients == all_clients) return "all";
    std::string text;
    for (std::size_t client = 0; client < max_clients; ++client) {
        if (has(clients, client)) text += (text.empty() ? "" : ",") + std::to_string(client);
    }
    return text.empty() ? "none" : text;
}

void write_version(std::ostream& out, const Version& version) {
    constexpr std::array kinds{"filed", "end", "within"};
    out << name_of(version.objects.front().id) << ", tick " << version.tick << " ("
        << kinds.at(static_cast<std::size_t>(version.kind)) << "): must see " << listed(version.sight.must) << "; may "
        << listed(version.sight.may) << "; owner " << listed(version.audience.owner) << "; group "
        << listed(version.audience.group);
    for (const ObjectFacts& object : std::span(version.objects).subspan(1)) {
        out << "; " << name_of(object.id);
        if (object.conditions != 0)
            out << " for " << listed(version.audience.meeting(object.conditions) & version.sight.may);
    }
    out << '\n';
}

}  // namespace

void Oracle::write_history(std::ostream& out) const {
    for (const auto& [id, timeline] : history_.timelines()) {
        for (const Version& version : timeline.versions) write_version(out, version);
    }
    for (std::size_t number = 0; number < calls_.size(); ++number) {
        const Call& call = calls_[number];
        out << "call " << number << ", tick " << call.tick << ": " << (call.is_reliable ? "reliable" : "unreliable")
            << ", on " << name_of(call.object) << " of " << name_of(call.actor)
            << (call.is_from_server ? ", to " : ", from ") << listed(call.clients) << "; ran for " << listed(call.ran)
            << '\n';
    }
}

}  // namespace sim
