#include "save/object_values.hpp"

#include "save/saved_reader.hpp"
#include "save/saved_writer.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/level_access.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/world/connection.hpp>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>
#include <vector>

namespace sheaf::detail {
namespace {

using SavedGroups = std::vector<std::pair<std::string, std::string>>;
using SavedTerm = std::tuple<float, std::uint32_t, std::uint32_t, bool, bool>;
using SavedRelevance = std::tuple<Relevance::Rule, float, std::vector<SavedTerm>, Ref<Actor>>;
using SavedVisibility = std::tuple<Visibility, std::string, bool>;

constexpr std::size_t owner_property = transform_properties;

void write_member(SavedWriter& out, const Property& member, Object& object) {
    out.name(member.name);
    if (!member.is_container()) return member.type->write(out, member.address(object));
    std::size_t count = 0;
    const ContainerAccess container = member.container(object);
    container.visit_all([&](ElementKey /*key*/, FunctionRef<void(ValueWriter&)> /*element*/) { ++count; });
    out.open(Group::record);
    out.size(count);
    container.visit_all([&](ElementKey /*key*/, FunctionRef<void(ValueWriter&)> element) { element(out); });
    out.close();
}

void write_relations(SavedWriter& out, const Actor& actor) {
    SavedGroups groups;
    const std::span<const std::string> own = ActorAccess::direct_groups(actor);
    for (std::size_t kind = 0; kind < own.size(); ++kind)
        groups.emplace_back(group_kind_name(actor.engine(), kind), own[kind]);
    if (!groups.empty()) out.put(".groups", groups);
    if (const Relevance* rule = ActorAccess::direct_relevance(actor)) {
        SavedRelevance saved{rule->rule,
                             rule->radius,
                             {},
                             rule->rule == Relevance::Rule::tied ? ActorAccess::relevance_leader(actor) : nullptr};
        for (const RelevanceTerm& term : rule->terms.all())
            std::get<2>(saved).emplace_back(term.radius, term.groups[0], term.groups[1], term.with_owner, term.custom);
        out.put(".relevance", saved);
    }
}

void write_saved_state(SavedWriter& out, const Object& object) {
    if (const auto* actor = cast<Actor>(&object)) {
        write_relations(out, *actor);
        if (actor->owning_connection() != nullptr) out.put(".level", actor->outer()->name());
    } else if (const auto* level = cast<Level>(&object); level != nullptr && level->is_added()) {
        out.put(level_source_key, level->source_name());
        out.put(level_group_key, level->group());
    } else if (const auto* world = cast<World>(&object)) {
        out.put(".time", world->time().count());
    } else if (const VisibilityRule rule = NetView(object).visibility(); rule != object.type().info().visibility) {
        out.put(".visibility", SavedVisibility{Visibility{rule.visibility}, group_kind_name(object.engine(), rule.kind),
                                               bool{rule.includes_owner}});
    }
}

void write_unsaved_state(SavedWriter& out, const Object& object) {
    if (const auto* actor = cast<Actor>(&object)) {
        if (ActorAccess::direct_connection(*actor) != nullptr) out.put(".connection", Ref(actor->owning_connection()));
        if (ActorAccess::is_receiver(*actor)) out.put(".receiver", true);
    }
    if (const auto* ticking = cast<Tickable>(&object);
        ticking != nullptr && ticking->tick_interval() != object.type().info().tick_interval)
        out.put(".tick_interval",
                ticking->tick_interval() ? std::optional(ticking->tick_interval()->count()) : std::nullopt);
}

void restore_relevance(Actor& actor, const SavedRelevance& saved) {
    const auto& [rule, radius, terms, leader] = saved;
    Relevance relevance{rule, radius};
    if (rule > Relevance::Rule::combined || terms.size() > relevance.terms.items.size()) return;
    for (const auto& [reach, first, second, with_owner, custom] : terms) {
        if (!(reach >= 0 && reach <= radius && std::isfinite(radius))) return;
        relevance.terms.items.at(relevance.terms.count++) = {reach, {first, second}, with_owner, custom};
    }
    if (leader)
        actor.tie_relevance_to(*leader);
    else
        actor.set_relevance(relevance);
}

/// Reads one group of values into one object.
class ValuesReader {
public:
    ValuesReader(Object& object, SavedValue& values, SaveTable& table)
        : object_(object), values_(values), table_(table) {}

    /// Returns whether a value was taken under a former name.
    bool read_members(bool all_members, MisfitSink misfit) {
        // A player's actor may come back in another level, where its old place means nothing.
        const std::optional<std::string> level = take<std::string>(".level");
        const bool is_elsewhere = level && *level != object_.outer()->name();
        bool has_renamed = false;
        const ClassInfo& info = object_.type().info();
        for (const std::vector<Property>* list : {&info.properties, &info.fields}) {
            for (const Property& member : *list) {
                if ((!member.is_saved && !all_members) || (list == &info.properties && member.slot == nullptr))
                    continue;
                const std::size_t index =
                    list == &info.properties && object_.is_a<Actor>() ? &member - list->data() : owner_property + 1;
                if (index == owner_property) {
                    if (const auto owner = take<Ref<Actor>>(member.name))
                        guard(member.name, [&] { ActorAccess::restore_owner(static_cast<Actor&>(object_), *owner); });
                } else if (SavedValue* value = find_fitting(member, misfit)) {
                    has_renamed = has_renamed || value->name != member.name;
                    value->name = member.name;
                    if (index > owner_property || !is_elsewhere)
                        guard(member.name,
                              [&] { read(*value, [&](ValueReader& in) { member.assign(object_, in); }).value(); });
                }
            }
        }
        return has_renamed;
    }

    /// Returns whether any has run.
    bool run_migrations() {
        const std::size_t before = values_.items.size();
        for (const Migration& migration : object_.type().info().migrations) {
            std::erase_if(values_.items, [&](SavedValue& value) {
                bool has_run = false;
                if (value.use != SavedValue::Use::unread || value.name != migration.name) return has_run;
                migration.type->with_temporary([&](void* old) {
                    has_run = read(value, [&](ValueReader& in) { migration.type->read(in, old); }) &&
                              guard("a migration", [&] { migration.run(object_, old); });
                });
                value.use = SavedValue::Use::unread;
                return has_run;
            });
        }
        return values_.items.size() < before;
    }

    void read_engine_state() {
        guard("restoring it", [&] {
            if (auto* actor = cast<Actor>(&object_)) read_relations(*actor);
            if (auto* world = cast<World>(&object_)) {
                const double time = take<double>(".time").value_or(0);
                if (std::isfinite(time)) LevelAccess::set_time(*world, Seconds(time));
            }
            take<std::string>(level_source_key);
            take<std::string>(level_group_key);
            read_visibility();
            auto* ticking = cast<Tickable>(&object_);
            if (const auto interval = ticking != nullptr ? take<std::optional<double>>(".tick_interval") : std::nullopt)
                ticking->set_tick_interval(*interval ? std::optional(Seconds(**interval)) : std::nullopt);
        });
    }

private:
    bool guard(std::string_view what, FunctionRef<void()> action) const { return run_callback(object_, what, action); }

    template <class T>
    std::optional<T> take(std::string_view name) {
        return take_item<T>(values_, name, object_.engine(),
                            [&](std::uint64_t id) { return table_.target_of(id, &object_); });
    }

    Result<void> read(SavedValue& value, FunctionRef<void(ValueReader&)> into) {
        const auto target_of = [&](std::uint64_t id) { return table_.target_of(id, &object_); };
        SavedReader in(value, object_.engine(), target_of);
        into(in);
        if (!in.failed()) return {};
        value.use = SavedValue::Use::unread;
        return Error{in.error()};
    }

    /// The save may have values of several types under one name. The newest comes first.
    SavedValue* find_fitting(const Property& member, MisfitSink misfit) {
        Result<void> fits;
        for (std::size_t former = 0; former <= member.former_names.size(); ++former) {
            const std::string& name = former == 0 ? member.name : member.former_names[former - 1];
            for (SavedValue& value : values_.items) {
                if (value.use != SavedValue::Use::unread || value.name != name) continue;
                fits = read(value, [&](ValueReader& in) { read_and_discard(member, in); });
                if (fits) return &value;
            }
        }
        if (!fits && std::ranges::count(object_.type().info().migrations, member.name, &Migration::name) == 0)
            misfit(member.name, fits.error());
        return nullptr;
    }

    void read_relations(Actor& actor) {
        for (const auto& [kind, group] : take<SavedGroups>(".groups").value_or(SavedGroups()))
            actor.set_group(kind, group);
        if (const auto relevance = take<SavedRelevance>(".relevance")) restore_relevance(actor, *relevance);
        if (const auto connection = take<Ref<Connection>>(".connection"))
            actor.set_owning_connection(connection->get());
        if (take<bool>(".receiver")) ActorAccess::set_receiver(actor, true);
    }

    void read_visibility() {
        const std::optional<SavedVisibility> saved = take<SavedVisibility>(".visibility");
        auto* actor = object_.find_outer<Actor>();
        if (!saved || actor == nullptr) return;
        const auto& [visibility, kind, includes_owner] = *saved;
        if (visibility < Visibility::group_only) return actor->set_subobject_visibility(object_, visibility);
        actor->set_subobject_visibility(object_, includes_owner ? GroupOnly(kind).and_owner() : GroupOnly(kind));
    }

    Object& object_;
    SavedValue& values_;
    SaveTable& table_;
};

}  // namespace

bool write_values(std::string& bytes, const SaveEntry& entry, Members members, SaveTable& table) {
    Object& object = *entry.object;
    const ClassInfo& info = object.type().info();
    const auto id_of = [&](const AnchorPtr& target) { return table.id_of(target); };
    const std::size_t start = bytes.size();
    SavedWriter out(bytes, id_of);
    out.open(Group::record);
    bool is_whole = true;
    const CallbackScope scope(object);
    for (const std::vector<Property>* list : {&info.properties, &info.fields}) {
        for (const Property& member : *list) {
            if (member.is_saved != (members == Members::saved) || (list == &info.properties && member.slot == nullptr))
                continue;
            const std::size_t member_start = bytes.size();
            try {
                SavedWriter nested = out;
                write_member(nested, member, object);
            } catch (...) {
                report_exception(object, "saving " + member.name);
                bytes.resize(member_start);
                is_whole = false;
            }
        }
    }
    members == Members::saved ? write_saved_state(out, object) : write_unsaved_state(out, object);
    out.close();
    if (members == Members::saved && entry.unknown) {
        SavedValue merged = decode_values(std::string_view(bytes).substr(start));
        merge_unknown_parts(merged, *entry.unknown);
        bytes.resize(start);
        SavedEncoder(bytes).put(merged);
    }
    return is_whole;
}

bool read_values(const SavedObject& record, SaveEntry& entry, SaveTable& table, MisfitSink misfit) {
    bool is_outdated = false;
    const auto read_group = [&](std::string_view bytes) {
        SavedValue values = decode_values(bytes);
        ValuesReader reader(*entry.object, values, table);
        is_outdated = reader.read_members(record.carried.has_value(), misfit) || is_outdated;
        reader.read_engine_state();
        is_outdated = reader.run_migrations() || is_outdated;
        return values;
    };
    if (record.carried) read_group(record.carried->values);
    SavedValue values = read_group(record.values);
    std::erase_if(values.items, [](const SavedValue& each) { return !has_unknown_parts(each); });
    entry.unknown = values.items.empty() ? nullptr : std::make_unique<SavedValue>(std::move(values));
    return is_outdated;
}

}  // namespace sheaf::detail
