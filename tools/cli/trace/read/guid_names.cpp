#include "read/guid_names.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace sheaf::trace {
namespace {

// A damaged trace may have a cycle of outers, and names of any length.
constexpr std::size_t max_path_names = 64;
constexpr std::size_t max_kept_name_bytes = 512;
/// With the map's node and the allocator's share.
constexpr std::size_t entry_bytes = 176;

}  // namespace

void GuidNames::learn(const Content& content) {
    if (recent_bytes_ > max_bytes_ / 2) {
        has_forgotten_ = has_forgotten_ || !older_.empty();
        older_ = std::exchange(recent_, {});
        recent_bytes_ = 0;
    }
    if (const auto* bunch = std::get_if<Bunch>(&content)) {
        learn_bunch(*bunch);
    } else if (const auto* event = std::get_if<Event>(&content)) {
        learn_event(*event);
    } else {
        // Another header starts another match.
        *this = GuidNames(max_bytes_);
    }
}

GuidNames::Entry& GuidNames::mention(std::uint32_t connection, NetGuid guid) {
    // Its path needs its outers too.
    for (auto node = older_.extract({connection, guid}); !node.empty();) {
        const NetGuid outer = node.mapped().outer;
        recent_bytes_ += entry_bytes + node.mapped().name.size() + node.mapped().class_name.size();
        recent_.insert(std::move(node));
        node = older_.extract({connection, outer});
    }
    const auto [entry, is_new] = recent_.try_emplace({connection, guid});
    if (is_new) recent_bytes_ += entry_bytes;
    return entry->second;
}

void GuidNames::keep(std::string& kept, std::string_view name) {
    name = name.substr(0, max_kept_name_bytes);
    recent_bytes_ += name.size() - std::min(name.size(), kept.size());
    kept = name;
}

void GuidNames::learn_event(const Event& event) {
    if (event.type == "export") return learn_export(event.connection, event.guid, event.outer, event.text("name"));
    if (event.type != "object") return learn_object(event.connection, event.guid, event.class_name, event.outer);
    if (!event.guid) return;
    Entry& described = mention(0, event.guid);
    keep(described.name, event.text("path"));
    keep(described.class_name, event.class_name);
    described.outer = event.outer;
    described.name_is_path = !described.name.empty();
}

void GuidNames::learn_export(std::uint32_t connection, NetGuid guid, NetGuid outer, std::string_view name) {
    if (!guid || guid == NetGuid::by_path()) return;
    learn_object(connection, guid, {}, outer);
    keep(mention(connection, guid).name, name);
}

void GuidNames::learn_bunch(const Bunch& bunch) {
    for (const auto& entry : bunch.exports) learn_export(bunch.connection, entry.guid, entry.outer, entry.name);
    learn_object(bunch.connection, bunch.archetype, {}, {});
    if (bunch.level) learn_object(bunch.connection, bunch.actor, {}, bunch.level);
    for (const Block& block : bunch.blocks) {
        const bool actor_is_outer = block.kind == BlockKind::create && !block.outer;
        learn_object(bunch.connection, block.guid, block.class_name, actor_is_outer ? bunch.actor : block.outer);
    }
}

void GuidNames::learn_object(std::uint32_t connection, NetGuid guid, std::string_view class_name, NetGuid outer) {
    if (!guid || guid == NetGuid::by_path()) return;
    Entry& known = mention(connection, guid);
    if (!class_name.empty()) keep(known.class_name, class_name);
    if (!outer) return;
    known.outer = outer;
    mention(connection, outer);
}

const GuidNames::Entry* GuidNames::find(std::uint32_t connection, NetGuid guid) const {
    for (const Entries* entries : {&recent_, &older_}) {
        if (const auto entry = entries->find({connection, guid}); entry != entries->end()) return &entry->second;
    }
    return nullptr;
}

std::string_view GuidNames::class_of(std::uint32_t connection, NetGuid guid) const {
    const Entry* entry = find(connection, guid);
    if (entry == nullptr || entry->class_name.empty()) entry = find(0, guid);
    return entry != nullptr ? entry->class_name : std::string_view();
}

NetGuid GuidNames::outer_of(std::uint32_t connection, NetGuid guid) const {
    const Entry* entry = find(connection, guid);
    if (entry == nullptr || !entry->outer) entry = find(0, guid);
    return entry != nullptr ? entry->outer : NetGuid{};
}

std::string GuidNames::described_path(const Entry& described, NetGuid within) const {
    const Entry* container = within ? find(0, within) : nullptr;
    if (container != nullptr && described.name.starts_with(container->name + "/")) {
        return described.name.substr(container->name.size() + 1);
    }
    return within && described.outer == within ? described.name.substr(described.name.rfind('/') + 1) : described.name;
}

std::string GuidNames::path_of(std::uint32_t connection, NetGuid guid, NetGuid within) const {
    std::string path;
    for (std::size_t count = 0; guid && guid != within; ++count) {
        if (const Entry* described = find(0, guid); described != nullptr && described->name_is_path) {
            return described_path(*described, within) + (count == 0 ? "" : "/" + path);
        }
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
