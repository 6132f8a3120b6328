#include "base/raise.hpp"
#include "base/same_type.hpp"
#include "object/class_registry.hpp"
#include "property/inner_formats.hpp"
#include "smoothing/marks.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/commands.hpp>
#include <sheaf/core/detail/world_access.hpp>

#include <algorithm>
#include <cmath>
#include <span>

namespace sheaf::detail {
namespace {

void check_member_name(const ClassInfo& info, std::string_view name) {
    const auto is_bad = [](char c) { return c == '/' || c == '.' || static_cast<unsigned char>(c) <= ' '; };
    if (name.empty() || name.size() > max_name_bytes || std::ranges::any_of(name, is_bad)) {
        raise("{}: \"{}\" cannot be a name, which has 1 to {} bytes and no space, dot or slash", info.name, name,
              max_name_bytes);
    }
}

/// The entry that `added` overrides, or null if it is new.
template <class Entry>
Entry* find_overridden(const ClassInfo& info, std::vector<Entry>& entries, const Entry& added,
                       const std::type_info* Entry::* identity) {
    check_member_name(info, added.name);
    for (Entry& entry : entries) {
        const bool same_name = entry.name == added.name;
        const bool same_member = is_same_type(*(entry.*identity), *(added.*identity));
        if (same_name && same_member) return &entry;
        if (same_name) raise("{}.{}: another member already has that name", info.name, added.name);
        if (same_member) raise("{}.{}: that member is already listed as {}", info.name, added.name, entry.name);
    }
    return nullptr;
}

void list_saved_members(ClassInfo& info, bool is_actor) {
    // An actor's transform comes first, then its owner.
    if (is_actor && (info.is_saved || info.is_saved_with_player)) {
        for (Property& each : std::span(info.properties).first(transform_properties + (info.is_saved ? 1 : 0)))
            each.is_saved = true;
    }
    info.has_saved_properties = std::ranges::any_of(info.properties, &Property::is_saved);
    info.has_saved_fields = std::ranges::any_of(info.fields, &Property::is_saved);
}

bool is_duration(Seconds time) {
    return std::isfinite(time.count()) && time.count() >= 0;
}

}  // namespace

Property& ClassInfo::add(std::string_view member_name, void (*describe)(Property&)) {
    Property property{.name = std::string(member_name)};
    describe(property);
    std::vector<Property>& list = property.slot != nullptr ? properties : fields;
    if (Property* overridden = find_overridden(*this, list, property, &Property::member)) return *overridden;
    if (find_member(property.name) != nullptr)
        raise("{}.{}: another member already has that name", name, property.name);
    return list.emplace_back(std::move(property));
}

Rpc& ClassInfo::add(Rpc rpc) {
    Rpc* overridden = find_overridden(*this, rpcs, rpc, &Rpc::method);
    if (overridden == nullptr) return rpcs.emplace_back(std::move(rpc));
    if (overridden->kind != rpc.kind) raise("{}.{}: it is already listed as another kind of RPC", name, rpc.name);
    return *overridden;
}

Rpc& ClassInfo::add(const InputStep& described, Rpc carrier, Rpc guess) {
    if (input && !is_same_type(*input->method, *described.method))
        raise("{}.{}: the class has another input; to replace its step, make that virtual", name, carrier.name);
    input = described;
    return add_pair(std::move(carrier), std::move(guess));
}

Rpc& ClassInfo::add_pair(Rpc first, Rpc second) {
    const Rpc& added = add(std::move(first));
    const auto index = static_cast<std::size_t>(&added - rpcs.data());
    add(std::move(second));
    return rpcs[index];
}

Command& ClassInfo::add(Command command) {
    if (std::ranges::count(reserved_commands, command.name) > 0)
        raise("{}.{}: the console has a command of that name itself; choose another", name, command.name);
    Command* overridden = find_overridden(*this, commands, command, &Command::method);
    return overridden != nullptr ? *overridden : commands.emplace_back(std::move(command));
}

ReadyHook& ClassInfo::add(const ReadyHook& hook) {
    for (ReadyHook& each : ready_hooks) {
        if (is_same_type(*each.method, *hook.method)) return each = hook;
    }
    return ready_hooks.emplace_back(hook);
}

void ClassInfo::add(Invariant invariant) {
    if (invariant.name.empty()) raise("{}: an invariant needs a name", name);
    const auto overridden = std::ranges::find(invariants, invariant.name, &Invariant::name);
    if (overridden != invariants.end())
        *overridden = std::move(invariant);
    else
        invariants.push_back(std::move(invariant));
}

void ClassInfo::set_visibility(const GroupOnly& group) {
    try {
        visibility = engine->parts().group_kinds.rule_for(group);
    } catch (const std::invalid_argument& error) {
        raise("{}: {}", name, error.what());
    }
}

void ClassInfo::add(DefaultSubobject subobject) {
    check_member_name(*this, subobject.name);
    const auto overridden = std::ranges::find(default_subobjects, subobject.name, &DefaultSubobject::name);
    if (overridden == default_subobjects.end()) {
        default_subobjects.push_back(std::move(subobject));
        return;
    }
    if (subobject.assign != nullptr && overridden->assign != nullptr && subobject.assign != overridden->assign) {
        raise("{}.{}: another member already holds that default subobject", name, subobject.name);
    }
    overridden->type = subobject.type;
    if (subobject.assign != nullptr) overridden->assign = subobject.assign;
}

const Property* ClassInfo::find_member(std::string_view member_name) const {
    for (const std::vector<Property>* list : {&properties, &fields}) {
        const auto member = std::ranges::find(*list, member_name, &Property::name);
        if (member != list->end()) return &*member;
    }
    return nullptr;
}

void finish_description(ClassInfo& info, bool is_actor) {
    add_marks(info);
    list_saved_members(info, is_actor);
    if (info.replicated && info.side != Side::both) {
        raise("{}: a replicated class exists on both sides; say replicated(false), or drop {}()", info.name,
              info.side == Side::server ? "server_only" : "client_only");
    }
    if (info.properties.size() > PropertySlot::max_properties) {
        raise("{}: a class has at most {} properties", info.name, PropertySlot::max_properties);
    }
    if (info.tick_interval && !is_duration(*info.tick_interval)) {
        raise("{}: tick_interval must be finite and not negative", info.name);
    }
    if (!is_duration(info.update_interval)) raise("{}: max_update_rate must be positive", info.name);
    if (!std::isfinite(info.priority) || info.priority <= 0) raise("{}: priority must be positive", info.name);
    if (!info.relevance.is_valid()) raise("{}: a relevance radius must be positive and finite", info.name);

    for (Property& property : info.properties) {
        try {
            if (property.kind == PropertyKind::number && !property.has_own_quantiser)
                property.quantiser = make_quantiser(property.format);
            finish_inner_formats(property);
            if (property.visibility.includes_owner && property.visibility.visibility != Visibility::group_only)
                raise("and_owner() goes after group_only()");
            property.visibility.kind = info.engine->parts().group_kinds.add(property.group_kind) % 16U;
            info.has_conditions = info.has_conditions || property.visibility.visibility != Visibility::everyone;
        } catch (const std::invalid_argument& error) {
            raise("{}.{}: {}", info.name, property.name, error.what());
        }
    }
}

}  // namespace sheaf::detail
