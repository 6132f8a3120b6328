#include "read/guid_names.hpp"

#include <fmt/core.h>

namespace sheaf::trace {
namespace {

// A damaged trace may have outers that form a ring, and names of any length.
constexpr std::size_t max_path_names = 64;
constexpr std::size_t max_kept_name_bytes = 512;

}  // namespace

void GuidNames::learn(const Content& content) {
    if (const auto* bunch = std::get_if<Bunch>(&content)) {
        learn_bunch(*bunch);
    } else if (const auto* event = std::get_if<Event>(&content)) {
        learn_object(event->connection, event->guid, event->class_name, event->outer);
    } else {
        // Another header starts another match.
        entries_.clear();
    }
}

void GuidNames::learn_bunch(const Bunch& bunch) {
    for (const detail::TracedExport& entry : bunch.exports) {
        if (!entry.guid || entry.guid == NetGuid::by_path()) continue;
        Entry& known = entries_[{bunch.connection, entry.guid}];
        known.outer = entry.outer;
        known.name = entry.name.substr(0, max_kept_name_bytes);
    }
    if (bunch.level) learn_object(bunch.connection, bunch.actor, {}, bunch.level);
    for (const Block& block : bunch.blocks) {
        const bool actor_is_outer = block.kind == BlockKind::create && !block.outer;
        learn_object(bunch.connection, block.guid, block.class_name, actor_is_outer ? bunch.actor : block.outer);
    }
}

void GuidNames::learn_object(std::uint32_t connection, NetGuid guid, std::string_view class_name, NetGuid outer) {
    if (!guid || guid == NetGuid::by_path()) return;
    Entry& known = entries_[{connection, guid}];
    if (!class_name.empty()) known.class_name = class_name.substr(0, max_kept_name_bytes);
    if (outer) known.outer = outer;
}

const GuidNames::Entry* GuidNames::find(std::uint32_t connection, NetGuid guid) const {
    const auto entry = entries_.find({connection, guid});
    return entry != entries_.end() ? &entry->second : nullptr;
}

std::string_view GuidNames::class_of(std::uint32_t connection, NetGuid guid) const {
    const Entry* entry = find(connection, guid);
    return entry != nullptr ? entry->class_name : std::string_view();
}

NetGuid GuidNames::outer_of(std::uint32_t connection, NetGuid guid) const {
    const Entry* entry = find(connection, guid);
    return entry != nullptr ? entry->outer : NetGuid{};
}

std::string GuidNames::path_of(std::uint32_t connection, NetGuid guid, NetGuid within) const {
    std::string path;
    for (std::size_t count = 0; guid && guid != within; ++count) {
        const Entry* entry = find(connection, guid);
        // A static object's name is in its export alone.
        const bool is_named =
            entry != nullptr && (!entry->name.empty() || (!entry->class_name.empty() && !guid.is_static()));
        if (!is_named || count == max_path_names) return count == 0 ? "" : fmt::format("#{}/{}", guid.value, path);

        const std::string name =
            entry->name.empty() ? fmt::format("{}_{}", entry->class_name, guid.value) : entry->name;
        path.insert(0, count == 0 ? name : name + "/");
        guid = entry->outer;
    }
    return path;
}

}  // namespace sheaf::trace
