#include "authority/capture/local_viewer.hpp"

#include <sheaf/core/detail/world_access.hpp>

#include <utility>

namespace sheaf::detail {
namespace {

void for_each_live_record(const ActorRecord& actor, FunctionRef<void(const ObjectRecord&)> visit) {
    if (actor.object != nullptr) visit(actor);
    for (const auto& subobject : actor.subobjects()) {
        if (subobject->object != nullptr) visit(*subobject);
    }
}

}  // namespace

const Connection* LocalViewer::player() const {
    const GameInstance* game = engine_.game();
    if (game == nullptr || engine_.net_mode() == NetMode::dedicated_server) return nullptr;
    const Connection* oldest = game->find_inner<Connection>();
    return oldest != nullptr && oldest->is_local() ? oldest : nullptr;
}

Roles LocalViewer::roles_in(const ActorRecord& actor) const {
    const Connection* local = player();
    return local != nullptr ? roles_of(actor, *local) : 0;
}

void LocalViewer::on_registered(const ObjectRecord& record) {
    const Roles roles = roles_in(*record.actor);
    records_.set_shown_locally(record, record.condition().admits(roles), roles, roles);
    if (!record.guid.is_static() || engine_.net_mode() == NetMode::dedicated_server) return;
    notifications_.add_initial_elements(*record.object, *record.layout, record.values,
                                        [&](std::size_t index) { return record.shows_locally(index); });
}

void LocalViewer::on_releasing(const ObjectRecord& record) {
    if (player() != nullptr && !record.object->is_destroying())
        released_.insert_or_assign(record.guid, Shown{record.values, record.is_shown_locally, record.local_roles});
}

void LocalViewer::on_guid_replaced(NetGuid previous, const ObjectRecord& record) {
    auto shown = released_.extract(previous);
    if (!shown) return;
    records_.inherit_values(record, std::move(shown.mapped().values), shown.mapped().is_shown);
    records_.set_shown_locally(record, shown.mapped().is_shown, shown.mapped().roles, shown.mapped().roles);
}

void LocalViewer::notify_of_view(const ObjectRecord& record, std::size_t index, bool is_revealed, Notifications& out) {
    const ClassLayout& layout = *record.layout;
    if (layout.is_default(record.values, index) || !Notifications::is_watched(*record.object, index)) return;
    const Snapshot& previous = is_revealed ? layout.defaults() : record.values;
    const FieldPlan& plan = layout[index];
    if (plan.kind == FieldKind::number)
        out.number_changed(*record.object, index, previous.lanes(plan));
    else if (plan.is_serialised())
        out.blob_changed(*record.object, index, previous.blob(plan));
    else
        out.all_elements_changed(*record.object, index, is_revealed ? ElementEvent::added : ElementEvent::removed,
                                 record.values.container(plan));
}

void LocalViewer::withdraw_values(const ActorRecord& actor, Notifications& out) {
    if (!actor.has_conditions) return;
    const Roles roles = roles_in(actor);
    for_each_live_record(actor, [&](const ObjectRecord& record) {
        const bool stays_shown = record.is_shown_locally && record.condition().admits(roles);
        if (stays_shown == record.is_shown_locally && roles == record.local_roles) return;
        for (std::size_t index = 0; index < record.layout->properties.size(); ++index) {
            if (record.shows_locally(index) && !record.condition_of(index).admits(roles))
                notify_of_view(record, index, false, out);
        }
        records_.set_shown_locally(record, stays_shown, record.local_roles, roles);
    });
}

void LocalViewer::reveal_values(const ActorRecord& actor, Notifications& out) {
    if (!actor.has_conditions) return;
    const Roles roles = roles_in(actor);
    for_each_live_record(actor, [&](const ObjectRecord& record) {
        for (std::size_t index = 0; index < record.layout->properties.size(); ++index) {
            if (!record.shows_locally(index) && record.condition_of(index).admits(roles))
                notify_of_view(record, index, true, out);
        }
        records_.set_shown_locally(record, record.condition().admits(roles), roles, roles);
    });
}

void LocalViewer::capture() {
    released_.clear();
    if (player() == nullptr) return records_.capture(nullptr);

    changed_.clear();
    if (std::exchange(have_groups_changed_, false)) {
        records_.for_each_actor([&](const ActorRecord& actor) {
            if (actor.has_conditions) changed_.push_back(&actor);
        });
    }
    for (const Change& change : records_.change_set()) {
        if (change.actor->needs_interest || change.actor->has_new_visibility) changed_.push_back(change.actor);
    }

    for (const ActorRecord* actor : changed_) withdraw_values(*actor, notifications_);
    records_.capture(&notifications_);
    for (const ActorRecord* actor : changed_) {
        reveal_values(*actor, notifications_);
        if (const Actor* live = actor->as_actor(); live != nullptr && live->is_locally_owned())
            owned_.push_back(AnchorPtr::of(live));
    }
}

bool LocalViewer::notify() {
    if (player() == nullptr) return false;
    notifications_.run([&](NetGuid guid) { return target_of(guid); });
    for (const AnchorPtr& actor : std::exchange(owned_, {})) {
        if (auto* live = cast<Actor>(actor.object())) ActorAccess::tell_local_owner(*live);
    }
    return true;
}

void LocalViewer::notify_last_values(const ActorRecord& actor) {
    // A client never hears of an actor that lived for less than a tick.
    if (player() == nullptr || actor.created_at > records_.newest_version()) return;

    const auto target = [&](NetGuid guid) { return target_of(guid); };
    notifications_.run_inside(*actor.object, target);

    Notifications last;
    withdraw_values(actor, last);
    for_each_live_record(actor, [&](const ObjectRecord& record) {
        if (!record.is_inside_ended()) records_.capture(record, last);
    });
    reveal_values(actor, last);
    last.run(target);
}

AnchorPtr LocalViewer::target_of(NetGuid guid) const {
    const Object* target = package_map_.find(guid);
    return target != nullptr ? AnchorPtr::of(target) : AnchorPtr::make_gone();
}

}  // namespace sheaf::detail
