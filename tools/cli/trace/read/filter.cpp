#include "read/filter.hpp"

#include <algorithm>
#include <charconv>

namespace sheaf::trace {
namespace {

template <class T, class Wanted>
bool lists(const std::vector<T>& list, const Wanted& wanted) {
    return std::find(list.begin(), list.end(), wanted) != list.end();
}

bool mentions_guid(const Bunch& bunch, const std::vector<std::uint64_t>& guids) {
    const auto listed = [&](NetGuid guid) { return lists(guids, guid.value); };
    return listed(bunch.actor) || listed(bunch.archetype) || listed(bunch.level) ||
           std::ranges::any_of(bunch.exports, listed, &detail::TracedExport::guid) ||
           std::ranges::any_of(bunch.blocks, listed, &Block::guid) ||
           std::ranges::any_of(bunch.blocks, listed, &Block::outer);
}

bool mentions_guid(const Event& event, const std::vector<std::uint64_t>& guids) {
    return std::ranges::any_of(event.fields, [&](const Value::Field& field) {
        const auto* guid = field.value.as<std::uint64_t>();
        return guid != nullptr && is_guid_member(field.name) && lists(guids, *guid);
    });
}

}  // namespace

std::optional<std::uint64_t> parse_natural(std::string_view text) {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
    return number;
}

std::optional<TickRange> parse_tick_range(std::string_view text) {
    if (text.empty()) return std::nullopt;
    const std::size_t dots = text.find("..");
    const std::string_view from = text.substr(0, dots);
    const std::string_view to = dots == std::string_view::npos ? text : text.substr(dots + 2);
    const std::optional<std::uint64_t> first = from.empty() ? TickRange{}.first : parse_natural(from);
    const std::optional<std::uint64_t> last = to.empty() ? TickRange{}.last : parse_natural(to);
    if (!first || !last || *first > *last) return std::nullopt;
    return TickRange{*first, *last};
}

bool Filter::accepts_place(std::uint64_t tick, std::uint32_t connection) const {
    return tick >= ticks.first && tick <= ticks.last && (connections.empty() || lists(connections, connection));
}

bool Filter::accepts_object(std::uint32_t connection, NetGuid guid, const GuidNames& names) const {
    return (guids.empty() || lists(guids, guid.value)) &&
           (classes.empty() || lists(classes, names.class_of(connection, guid)));
}

bool Filter::is_narrow() const {
    return ticks.first > 0 || ticks.last < UINT64_MAX || !connections.empty() || !guids.empty() || !classes.empty() ||
           !events.empty() || !(acks || all);
}

bool Filter::accepts(const Bunch& bunch, const GuidNames& names) const {
    const auto has_listed_class = [&](NetGuid guid) { return lists(classes, names.class_of(bunch.connection, guid)); };
    return events.empty() && accepts_place(bunch.tick, bunch.connection) &&
           (guids.empty() || mentions_guid(bunch, guids)) &&
           (classes.empty() || has_listed_class(bunch.actor) ||
            std::ranges::any_of(bunch.blocks, has_listed_class, &Block::guid));
}

bool Filter::accepts(const Event& event, const GuidNames& names) const {
    // A call that is queued shows in its bunch.
    const bool is_queued_call = event.name == "rpc_made" && !event.flag("full") && event.find("dropped") == nullptr;
    const bool is_routine = event.type == "packet" || event.type == "change" || event.name == "module_loaded" ||
                            is_queued_call || (event.name == "packet_acked" && !acks);
    const bool is_wanted_kind = events.empty() ? all || !is_routine : lists(events, event.name);
    return is_wanted_kind && accepts_place(event.tick, event.connection) &&
           (guids.empty() || mentions_guid(event, guids)) &&
           (classes.empty() || lists(classes, event.class_name) ||
            lists(classes, names.class_of(event.connection, event.guid)));
}

}  // namespace sheaf::trace
