#include "save/object_values.hpp"

#include "save/save_rules.hpp"
#include "save/save_session.hpp"
#include "save/saved_reader.hpp"
#include "save/saved_writer.hpp"
#include "world/engine_parts.hpp"
#include "world/visibility_rule.hpp"

#include <sheaf/core/detail/level_access.hpp>
#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/world/connection.hpp>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace sheaf::detail {
namespace {

using SavedGroups = std::vector<std::pair<std::string, std::string>>;
using SavedTerm = std::tuple<float, std::uint32_t, std::uint32_t, bool, bool>;
using SavedRelevance = std::tuple<Relevance::Rule, float, std::vector<SavedTerm>, Ref<Actor>>;
using SavedPlayer = std::pair<Ref<Connection>, bool>;  // Of an `OwnPawns::Own`.
using SavedVisibility = std::tuple<Visibility, std::string, bool>;

/// An actor's properties begin with its transform, and its owner follows.
bool is_owner(const Object& object, const Property& member) {
    const std::vector<Property>& properties = object.type().info().properties;
    return properties.size() > transform_properties && &member == &properties[transform_properties] &&
           object.is_a<Actor>();
}

bool is_transform(const Object& object, const Property& member) {
    return object.is_a<Actor>() &&
           std::ranges::any_of(std::span(object.type().info().properties).first(transform_properties),
                               [&](const Property& each) { return &each == &member; });
}

/// A spawned actor's owner tells which of an init's spawns it came from, so its record always has that.
bool is_saved_member(const Object& object, const Property& member) {
    return member.is_saved || (is_owner(object, member) && !NetView(object).has_stable_name());
}

/// It skips the marks that smoothing adds to a class.
void for_each_member(const Object& object, const auto& visit) {
    const ClassInfo& info = object.type().info();
    for (const Property& member : info.properties) {
        if (member.slot != nullptr) visit(member);
    }
    for (const Property& member : info.fields) visit(member);
}

/// An initial-only property takes no value after its object's first tick, not even a saved one.
bool is_frozen(const Object& object, const Property& member) {
    return member.slot != nullptr && NetView(object).is_frozen() &&
           (member.initial_only || object.type().info().initial_only);
}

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

/// Whether writing it may run a `serialize` function of the game's.
bool may_throw(const Property& member) {
    return member.kind != PropertyKind::number && !member.is_reference;
}

void write_last_value(SavedWriter& out, const Property& member, const SaveEntry& entry) {
    if (entry.last_values.empty()) return;
    const SavedValue values = decode_values(entry.last_values);
    const auto last = std::ranges::find(values.items, member.name, &SavedValue::name);
    if (last != values.items.end()) out.copy(*last);
}

void write_relations(SavedWriter& out, const Actor& actor) {
    SavedGroups groups;
    const std::span<const std::string> own = ActorAccess::direct_groups(actor);
    for (std::size_t kind = 0; kind < own.size(); ++kind)
        groups.emplace_back(group_kind_name(actor.engine(), kind), own[kind]);
    if (!groups.empty()) out.put(".groups", groups);
    if (const Relevance* rule = ActorAccess::direct_relevance(actor)) {
        SavedRelevance saved{rule->rule, rule->radius, {}, ActorAccess::leader_reference(actor)};
        for (const RelevanceTerm& term : rule->terms.all())
            std::get<2>(saved).emplace_back(term.radius, term.groups[0], term.groups[1], term.with_owner, term.custom);
        out.put(".relevance", saved);
    }
}

void write_audience(SavedWriter& out, const Object& subobject) {
    if (const VisibilityRule rule = NetView(subobject).visibility(); rule != subobject.type().info().visibility) {
        out.put(".visibility",
                SavedVisibility{Visibility{rule.visibility}, group_kind_name(subobject.engine(), rule.kind),
                                bool{rule.includes_owner}});
    }
    if (!subobject.is_replicated() && subobject.find_outer<Actor>() != nullptr &&
        Lifecycle::can_replicate(subobject.type(), *subobject.outer()))
        out.put(".withheld", true);
}

void write_saved_state(SavedWriter& out, const Object& object) {
    if (const auto* actor = cast<Actor>(&object)) {
        write_relations(out, *actor);
        if (keeper_of(*actor) != nullptr) out.put(".level", actor->outer()->name());
    } else if (const auto* level = cast<Level>(&object); level != nullptr && level->is_added()) {
        out.put(level_source_key, level->source_name());
        out.put(level_file_key, LevelAccess::source(*level).file);
        out.put(level_group_key, level->group());
    } else if (const auto* world = cast<World>(&object)) {
        out.put(".time", world->time().count());
    } else {
        write_audience(out, object);
    }
}

void write_unsaved_state(SavedWriter& out, const Object& object) {
    if (const auto* actor = cast<Actor>(&object)) {
        if (ActorAccess::direct_connection(*actor) != nullptr) out.put(".connection", Ref(actor->owning_connection()));
        if (ActorAccess::is_receiver(*actor)) out.put(".receiver", true);
        const SaveSession* saves = actor->engine().parts().saves;
        if (const OwnPawns::Own* own = saves != nullptr ? saves->own_pawns.find(*actor) : nullptr)
            out.put(".player", SavedPlayer{own->player, own->is_parked});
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
    if (rule == Relevance::Rule::tied)
        ActorAccess::restore_leader(actor, leader);
    else
        actor.set_relevance(relevance);
}

/// Reads one group of values into one object.
class ValuesReader {
public:
    ValuesReader(SaveEntry& entry, SavedValue& values, SaveTable& table)
        : entry_(entry), object_(*entry.object), values_(values), table_(table) {}

    /// Returns whether the values are no longer what the object would write.
    bool read_members(bool is_reload, MisfitSink misfit) {
        const std::optional<std::string> level = take<std::string>(".level");
        // The game has just spawned this for a player, and the owner, groups and relevance that it gave stand.
        keeps_relations_ = level && !is_reload && object_.is_a<Actor>();
        // In another level, its old place means nothing.
        const bool is_elsewhere = keeps_relations_ && *level != object_.outer()->name();
        bool is_outdated = keeps_relations_;
        for_each_member(object_, [&](const Property& member) {
            if (!is_reload && !is_saved_member(object_, member)) return;
            SavedValue* value = find_fitting(member, misfit);
            is_outdated = is_outdated || value == nullptr || value->name != member.name;
            if (value == nullptr) return;
            value->name = member.name;
            if (!is_frozen(object_, member) && (!is_elsewhere || !is_transform(object_, member)))
                assign(member, *value);
        });
        return is_outdated;
    }

    void assign(const Property& member, SavedValue& value) {
        guard(member.name, [&] {
            if (!is_owner(object_, member))
                return read(value, [&](ValueReader& in) { member.assign(object_, in); }).value();
            auto& actor = static_cast<Actor&>(object_);
            Ref<Actor> owner;
            read(value, [&](ValueReader& in) { read_value(in, owner); }).value();
            if (!keeps_relations_ || actor.owner() == nullptr) ActorAccess::restore_owner(actor, owner);
        });
    }

    /// Returns whether any has run.
    bool run_migrations() {
        bool has_run = false;
        for (const Migration& migration : object_.type().info().migrations) {
            for (SavedValue& value : values_.items) {
                if (value.use != SavedValue::Use::unread || value.name != migration.name) continue;
                bool is_taken = false;
                migration.type->with_temporary([&](void* old) {
                    is_taken = read(value, [&](ValueReader& in) { migration.type->read(in, old); }) &&
                               guard("a migration", [&] { migration.run(object_, old); });
                });
                // Nothing of a value that a migration has taken is kept.
                if (is_taken) value.items.clear();
                value.use = is_taken ? SavedValue::Use::read : SavedValue::Use::unread;
                has_run = has_run || is_taken;
            }
        }
        return has_run;
    }

    /// Returns whether the object was withheld from replication.
    bool read_engine_state() {
        guard("restoring it", [&] {
            if (auto* actor = cast<Actor>(&object_)) read_relations(*actor);
            if (auto* world = cast<World>(&object_)) {
                const double time = take<double>(".time").value_or(0);
                if (std::isfinite(time)) LevelAccess::set_time(*world, Seconds(time));
            }
            for (const std::string_view key : {level_source_key, level_file_key, level_group_key})
                take<std::string>(key);
            read_visibility();
            auto* ticking = cast<Tickable>(&object_);
            if (const auto interval = ticking != nullptr ? take<std::optional<double>>(".tick_interval") : std::nullopt)
                ticking->set_tick_interval(*interval ? std::optional(Seconds(**interval)) : std::nullopt);
        });
        return take<bool>(".withheld") && object_.find_outer<Actor>() != nullptr && !NetView(object_).has_stable_name();
    }

private:
    bool guard(std::string_view what, FunctionRef<void()> action) const { return run_callback(object_, what, action); }

    template <class T>
    std::optional<T> take(std::string_view name) {
        return take_item<T>(values_, name, object_.engine(),
                            [&](std::uint64_t id) { return table_.target_of(id, &entry_); });
    }

    Result<void> read(SavedValue& value, FunctionRef<void(ValueReader&)> into) {
        const auto target_of = [&](std::uint64_t id) { return table_.target_of(id, &entry_); };
        SavedReader in(value, object_.engine(), target_of);
        if (!guard("reading a saved value", [&] { into(in); })) in.fail("reading it has thrown");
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
        for (const auto& [kind, group] : take<SavedGroups>(".groups").value_or(SavedGroups())) {
            if (!keeps_relations_ || actor.group(kind).empty()) actor.set_group(kind, group);
        }
        const auto relevance = take<SavedRelevance>(".relevance");
        if (relevance && (!keeps_relations_ || ActorAccess::direct_relevance(actor) == nullptr))
            restore_relevance(actor, *relevance);
        if (const auto connection = take<Ref<Connection>>(".connection"))
            actor.set_owning_connection(connection->get());
        if (take<bool>(".receiver")) ActorAccess::set_receiver(actor, true);
        SaveSession* saves = actor.engine().parts().saves;
        if (const auto own = take<SavedPlayer>(".player"); own && saves != nullptr)
            saves->own_pawns.add({actor, own->first, own->second});
    }

    void read_visibility() {
        const std::optional<SavedVisibility> saved = take<SavedVisibility>(".visibility");
        if (!saved || object_.is_a<Actor>()) return;
        const auto& [visibility, kind, includes_owner] = *saved;
        // It need not be in an actor, since an object keeps its visibility when it moves into a subsystem.
        if (visibility < Visibility::group_only) return set_visibility_rule(object_, VisibilityRule(visibility));
        const GroupOnly group = includes_owner ? GroupOnly(kind).and_owner() : GroupOnly(kind);
        set_visibility_rule(object_, object_.engine().parts().group_kinds.rule_for(group));
    }

    SaveEntry& entry_;
    Object& object_;
    SavedValue& values_;
    SaveTable& table_;
    bool keeps_relations_ = false;
};

void keep_unknown_parts(SavedValue values, SaveEntry& entry, SaveTable& table) {
    entry.unknown = nullptr;
    std::erase_if(values.items, [](const SavedValue& each) { return each.name.empty() || !has_unknown_parts(each); });
    if (values.items.empty()) return;
    if (std::ranges::count(values.items, SavedValue::Use::read, &SavedValue::use) > 0) {
        std::string bytes;
        write_values(bytes, entry, Members::saved, table);
        keep_dropped_elements(decode_values(bytes), values);
    }
    entry.unknown = std::make_unique<SavedValue>(std::move(values));
}

void resolve_references_in(const Property& member, SaveEntry& entry, SaveTable& table) {
    Object& object = *entry.object;
    if (member.kind == PropertyKind::number || is_frozen(object, member)) return;
    bool has_returned = false;
    const auto id_of = [&](const AnchorPtr& target) {
        has_returned = has_returned || table.has_returned(target);
        return table.id_of(target, entry);
    };
    std::string bytes;
    SavedWriter out(bytes, id_of);
    if (!run_callback(object, member.name, [&] { write_member(out, member, object); }) || !has_returned) return;
    SavedValue value = decode_values(bytes);
    ValuesReader(entry, value, table).assign(member, value);
}

void resolve_leader(Actor& actor, const SaveEntry& entry, SaveTable& table) {
    const Ref<Actor> leader = ActorAccess::leader_reference(actor);
    if (leader.state() == RefState::null) return;
    // This also keeps the actor among the referrers of a leader that is still absent.
    const std::uint64_t id = table.id_of(leader.anchor(), entry);
    auto* returned = table.has_returned(leader.anchor()) ? cast<Actor>(table.target_of(id, &entry).object()) : nullptr;
    if (returned != nullptr) run_callback(actor, "restoring its relevance", [&] { actor.tie_relevance_to(*returned); });
}

}  // namespace

bool write_values(std::string& bytes, SaveEntry& entry, Members members, SaveTable& table) {
    Object& object = *entry.object;
    const auto id_of = [&](const AnchorPtr& target) { return table.id_of(target, entry); };
    const std::size_t start = bytes.size();
    SavedWriter out(bytes, id_of);
    out.open(Group::record);
    bool is_whole = true;
    bool keeps_values = false;
    const CallbackScope scope(object);
    for_each_member(object, [&](const Property& member) {
        if (is_saved_member(object, member) != (members == Members::saved)) return;
        keeps_values = keeps_values || (members == Members::saved && may_throw(member));
        const SavedEncoder::Mark member_start = out.mark();
        try {
            write_member(out, member, object);
        } catch (...) {
            report_exception(object, "saving " + member.name);
            out.rewind(member_start);
            if (members == Members::saved) write_last_value(out, member, entry);
            is_whole = false;
        }
    });
    members == Members::saved ? write_saved_state(out, object) : write_unsaved_state(out, object);
    out.close();
    if (keeps_values) entry.last_values.assign(bytes, start);
    if (members == Members::saved && entry.unknown) {
        SavedValue merged = decode_values(std::string_view(bytes).substr(start));
        merge_unknown_parts(merged, *entry.unknown);
        bytes.resize(start);
        SavedEncoder(bytes).put(merged);
    }
    return is_whole;
}

ReadOutcome read_values(const SavedObject& record, SaveEntry& entry, SaveTable& table, MisfitSink misfit) {
    SavedValue values = decode_values(record.values);
    for_each_member(*entry.object, [&](const Property& member) {
        if (member.is_saved && may_throw(member) && entry.last_values.empty()) entry.last_values = record.values;
    });
    // A reload's live values go first, since the save may hold an old one of the same name.
    std::size_t unsaved_count = 0;
    if (record.carried) {
        SavedValue unsaved = decode_values(record.carried->values);
        unsaved_count = unsaved.items.size();
        values.items.insert(values.items.begin(), std::make_move_iterator(unsaved.items.begin()),
                            std::make_move_iterator(unsaved.items.end()));
    }
    ValuesReader reader(entry, values, table);
    ReadOutcome outcome;
    outcome.is_outdated = reader.read_members(record.carried.has_value(), misfit);
    outcome.is_withheld = reader.read_engine_state();
    outcome.has_migrated = reader.run_migrations();
    outcome.is_outdated = outcome.is_outdated || outcome.has_migrated;
    values.items.erase(values.items.begin(), values.items.begin() + static_cast<std::ptrdiff_t>(unsaved_count));
    keep_unknown_parts(std::move(values), entry, table);
    return outcome;
}

void resolve_waiting_references(SaveTable& table) {
    for (const Object* referrer : table.take_waiting_referrers()) {
        SaveEntry* entry = SaveView(*referrer).entry();
        if (entry == nullptr || referrer->is_destroying()) continue;
        for_each_member(*referrer, [&](const Property& member) {
            if (table.is_reloading() || is_saved_member(*referrer, member))
                resolve_references_in(member, *entry, table);
        });
        if (auto* actor = cast<Actor>(entry->object)) resolve_leader(*actor, *entry, table);
    }
}

}  // namespace sheaf::detail
