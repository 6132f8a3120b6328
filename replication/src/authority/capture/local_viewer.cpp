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

std::uint8_t LocalViewer::visibilities_shown(const ObjectRecord& record) const {
    const Connection* local = player();
    const Audience audience = local != nullptr ? audience_of(*record.actor, *local) : 0;
    if (!includes(record.audiences(), audience)) return 0;
    unsigned shown = 0;
    for (const Visibility each :
         {Visibility::everyone, Visibility::owner_only, Visibility::skip_owner, Visibility::group_only}) {
        if (includes(audiences_of(each), audience)) shown |= 1U << static_cast<unsigned>(each);
    }
    return static_cast<std::uint8_t>(shown);
}

void LocalViewer::show(const ObjectRecord& record, unsigned shown, Notifications& out) const {
    const unsigned changed = record.shown_locally ^ shown;
    records_.set_shown_locally(record, static_cast<std::uint8_t>(shown));
    const ClassLayout& layout = *record.layout;
    for (std::size_t index = 0; changed != 0 && index < layout.properties.size(); ++index) {
        const Property& property = layout.properties[index];
        if (((changed >> static_cast<unsigned>(property.visibility)) & 1U) == 0 ||
            layout.is_default(record.values, index) || !Notifications::is_watched(*record.object, index))
            continue;

        const bool is_revealed = record.is_shown_locally(index);
        const Snapshot& previous = is_revealed ? layout.defaults() : record.values;
        if (property.kind == PropertyKind::number) {
            out.number_changed(*record.object, index, previous.lanes(layout[index]));
        } else if (property.kind == PropertyKind::blob) {
            out.blob_changed(*record.object, index, previous.blob(layout[index]));
        } else {
            const ElementEvent event = is_revealed ? ElementEvent::added : ElementEvent::removed;
            for (const auto& [id, element] : record.values.container(layout[index]).elements)
                out.element_changed(*record.object, index, event, id, element.value);
        }
    }
}

void LocalViewer::withdraw_values(const ActorRecord& actor, Notifications& out) const {
    if (!actor.has_conditions) return;
    for_each_live_record(actor, [&](const ObjectRecord& record) {
        show(record, record.shown_locally & visibilities_shown(record), out);
    });
}

void LocalViewer::reveal_values(const ActorRecord& actor, Notifications& out) const {
    if (!actor.has_conditions) return;
    for_each_live_record(actor, [&](const ObjectRecord& record) { show(record, visibilities_shown(record), out); });
}

void LocalViewer::capture() {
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
