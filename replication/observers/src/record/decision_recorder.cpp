#include "record/decision_recorder.hpp"

#include <sheaf/core/detail/connection_access.hpp>

#include <algorithm>
#include <utility>

namespace sheaf::detail {
namespace {

template <class T>
void sort_without_repeats(std::vector<T>& items) {
    if (!std::ranges::is_sorted(items)) std::ranges::sort(items);
    items.erase(std::ranges::unique(items).begin(), items.end());
}

/// A join lists every actor, and must not keep that memory for ever.
void clear_pairs(std::vector<DecisionPair>& pairs) {
    constexpr std::size_t most_kept = 4096;
    pairs.clear();
    if (pairs.capacity() > most_kept) pairs.shrink_to_fit();
}

}  // namespace

void DecisionRecorder::add_connection(const ClientConnection& client) {
    if (client.index >= clients_.size()) clients_.resize(client.index + 1);
    clients_[client.index] =
        std::make_unique<Client>(Client{{client, view_, out_}, {client, view_.package_map, frames_}});
}

void DecisionRecorder::remove_connection(const ClientConnection& client) {
    const auto is_its_own = [&](const DecisionPair& pair) { return pair.connection == client.index; };
    std::erase_if(changed_, is_its_own);
    std::erase_if(committed_, is_its_own);
    references_.forget(client);
    clients_[client.index].reset();
}

void DecisionRecorder::on_captured() {
    const Version since = std::exchange(captured_through_, view_.records.newest_version());
    for (const Change& change : view_.records.change_set()) {
        if (change.is_routine) continue;
        const ActorRecord& actor = *change.actor;
        const auto subobjects = actor.subobjects();
        const bool has_new_condition =
            actor.has_conditions && !subobjects.empty() && subobjects.back()->created_at > since;
        // What has moved may be the target of a reference that a client without this channel holds.
        if (actor.has_new_visibility) changed_for_all_.push_back(actor.id);
        if (!has_new_condition && !actor.has_removals) continue;
        for (const ChannelState state : view_.connections.channels_of(actor).states())
            changed_.push_back({actor.id, state.connection});
    }
    // Its groups have changed, or it enters the world.
    for (const ClientConnection* client : view_.connections.all()) {
        if (view_.interest.viewer(*client).needs_update) clients_[client->index]->needs_all = true;
    }
}

void DecisionRecorder::update_outlook(const ClientConnection& client) {
    const Viewer& viewer = view_.interest.viewer(client);
    Outlook now{.is_in_world = viewer.is_in_world, .world = client.channels.loaded_world()};
    viewer.for_each_viewpoint([&](const Vec3& /*location*/) { now.has_viewpoint = true; });
    if (ConnectionAccess::has_secondaries(client.player)) now.secondaries = client.player.secondaries().size();

    Client& state = *clients_[client.index];
    const std::set<NetGuid>& levels = client.channels.homes().loaded();
    const bool has_loaded = now.world != state.outlook.world || levels != state.levels;
    if (has_loaded) {
        state.levels = levels;
        state.exports.forget_expired();
    }
    if (std::exchange(state.outlook, now) != now || has_loaded) state.needs_all = true;
}

void DecisionRecorder::on_committed() {
    sort_without_repeats(changed_for_all_);
    for (const ClientConnection* client : view_.connections.all()) {
        update_outlook(*client);
        if (std::exchange(clients_[client->index]->needs_all, false)) {
            view_.records.for_each_actor([&](const ActorRecord& actor) { on_channel_changed(*client, actor); });
        } else {
            for (const ActorId actor : changed_for_all_) changed_.push_back({actor, client->index});
        }
    }
    changed_for_all_.clear();

    sort_without_repeats(changed_);
    relevance_.record(changed_);
    committed_.insert(committed_.end(), changed_.begin(), changed_.end());
    clear_pairs(changed_);
}

void DecisionRecorder::on_sent() {
    for (const ClientConnection* client : view_.connections.all()) {
        Client& state = *clients_[client->index];
        state.schedule.update();
        if (state.exports.update()) references_.on_exports_changed(*client);
    }
    view_.pacer.for_each_throttled([&](const ActorRecord& actor) {
        for (const ChannelState state : view_.connections.channels_of(actor).states())
            clients_[state.connection]->schedule.consider(actor.id);
    });

    sort_without_repeats(committed_);
    for (const auto& [actor, connection] : committed_) clients_[connection]->schedule.consider(actor);
    references_.record(committed_);
    clear_pairs(committed_);
}

}  // namespace sheaf::detail
