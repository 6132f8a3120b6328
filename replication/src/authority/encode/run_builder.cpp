#include "authority/encode/run_builder.hpp"

#include "authority/util/prefetch.hpp"

#include <algorithm>
#include <cstring>

namespace sheaf::detail {
namespace {

/// A shared bunch must fit into the smallest packet that a connection can have.
constexpr std::size_t longest_shared_bits = 2048;
/// Shorter runs are written bunch by bunch.
constexpr std::size_t shortest_copied_run = 8;

/// About what they take in a packet.
std::size_t bits_of(std::span<const Run> runs) {
    std::size_t bits = 0;
    for (const Run& run : runs) bits += run.list->bits_of(run.first, run.end);
    return bits;
}

void add_last_of(BunchList& list, std::vector<Run>& runs) {
    const std::uint32_t end = list.size();
    if (!runs.empty() && runs.back().list == &list && runs.back().end == end - 1)
        runs.back().end = end;
    else
        runs.push_back({&list, end - 1, end});
}

void withdraw(std::vector<Run>& runs, ClientConnection& client) {
    for (const Run& run : runs) {
        for (const ActorId actor : run.list->actors(run.first, run.end)) {
            if (const std::optional<ChannelSlot> channel = client.channels.find(actor)) client.mark_pending(*channel);
        }
    }
    runs.clear();
}

}  // namespace

void RunBuilder::add_connection(const ClientConnection& client) {
    if (client.index < shares_.size()) return;
    Runs& runs = shares_.emplace_back().runs;
    runs.updates.reserve(64);
    runs.opens.reserve(8);
}

void RunBuilder::build(std::span<const ChannelId> due) {
    encoder_.clear();
    lists_in_use_ = 0;
    due_count_ = due.size();
    last_states_ = {};
    opens_ = {};
    for (ListedOpen& each : listed_opens_) each.open = {};
    choose_tiers();
    if (due.empty() || tiers_.empty()) return;
    // What only a connection that is far behind needs is not worth prefetching.
    const Version oldest = tiers_[std::min(tiers_.size(), BaselineTiers::most_recent_tiers) - 1].baseline;
    history_.prefetch_since(oldest, due.size());

    const ChannelsByActor& by_actor = connections_.by_actor();
    const auto if_in_use = [&](const auto& step) {
        return [&by_actor, step](ChannelId id) {
            if (const ActorId actor = by_actor.actor_with(id); actor != no_actor) step(actor);
        };
    };
    for_each_in_steps(
        due, [&](ChannelId id) { prefetch(by_actor.actor_with(id)); }, if_in_use([&](ActorId actor) {
            prefetch_line(&by_actor[actor]);
            prefetch_lines(&records_[actor], record_lines);
        }),
        if_in_use([&](ActorId actor) {
            const ActorRecord& record = records_[actor];
            prefetch_all(by_actor[actor].states());
            prefetch_all(record.values.number_bytes());
            history_.prefetch_newest(record.history);
            if (record.older_changed_at > oldest) prefetch_lines(record.older, 2);
        }),
        if_in_use([&](ActorId actor) {
            const ObjectRecord* subobject = records_[actor].older;
            if (records_[actor].older_changed_at <= oldest || subobject == nullptr) return;

            prefetch_all(subobject->values.number_bytes());
            history_.prefetch_newest(subobject->history);
        }),
        if_in_use([&](ActorId actor) { add_actor(actor); }));
    extend_runs();
}

void RunBuilder::choose_tiers() {
    baselines_.clear();
    for (const ClientConnection* client : connections_.all()) baselines_.push_back(client->baselines.shared());
    std::ranges::sort(baselines_);
    rounding_.choose(baselines_, records_.newest_version());
    tiers_.clear();
    tiers_.reserve(BaselineTiers::most_recent_tiers + 1);
    for (std::size_t tier = 0; tier < rounding_.size(); ++tier) tiers_.push_back({rounding_.baseline(tier)});
    for (const ClientConnection* client : connections_.all()) {
        Share& share = shares_[client->index];
        share.baseline = client->baselines.shared();
        share.tier = static_cast<std::uint32_t>(rounding_.tier_for(share.baseline));
        share.runs.updates.clear();
        share.runs.opens.clear();
    }
}

void RunBuilder::add_actor(ActorId actor) {
    ActorChannels& channels = connections_.by_actor()[actor];
    const AudienceSet audiences = std::exchange(channels.offered, 0);
    if (audiences == 0) return;
    actor_ = &records_[actor];
    channels_ = &channels;
    ++actor_serial_;
    encodings_.clear();
    calls_.clear();
    has_dead_argument_ = false;
    if (std::exchange(channels.has_multicasts, false)) encode_multicasts();

    const bool is_young = baselines_.front() < actor_->created_at && may_open_in_runs(*actor_);
    const std::size_t lacked_last = std::exchange(
        lacking_, is_young ? std::ranges::lower_bound(baselines_, actor_->created_at) - baselines_.begin() : 0);
    if (audiences == all_audiences && lacking_ == lacked_last && continues_runs(channels.states())) {
        ++continued_;
        return;
    }
    extend_runs();
    distribute(channels, audiences);
}

bool RunBuilder::continues_runs(std::span<const ChannelState> states) {
    if (states.size() != last_states_.size() || states.empty() ||
        std::memcmp(states.data(), last_states_.data(), states.size_bytes()) != 0)
        return false;
    return std::ranges::all_of(last_routes_, [&](const UsedRoute& used) {
        const Route& route = route_for(*used.tier, used.audience);
        return route.list == used.list &&
               (route.kind != Route::Kind::open || !listed_opens_[used.audience].has_new_exports);
    });
}

void RunBuilder::extend_runs() {
    if (continued_ == 0) return;
    for (const ChannelState state : last_states_) shares_[state.connection].last_added_to->back().end += continued_;
    continued_ = 0;
}

void RunBuilder::distribute(const ActorChannels& channels, AudienceSet audiences) {
    const std::span<const ChannelState> states = channels.states();
    std::size_t in_runs = 0;
    for (std::size_t position = 0; position < states.size(); ++position) {
        const ChannelState state = states[position];
        const auto audience = static_cast<Audience>(state.audience);
        if (!includes(audiences, audience)) continue;
        Share& share = shares_[state.connection];
        Tier& tier = lacking_ > 0 && share.baseline < actor_->created_at ? opens_ : tiers_[share.tier];
        const Route* route = state.is_shared != 0 ? &route_for(tier, audience) : nullptr;
        const Route::Kind kind = route != nullptr ? route->kind : Route::Kind::individually;
        const auto is_acked = [&](NetGuid name) { return connections_[state.connection].baselines.has_export(name); };
        if (kind == Route::Kind::individually ||
            (kind == Route::Kind::open && !std::ranges::all_of(listed_opens_[audience].exports, is_acked))) {
            connections_[state.connection].offer(channels.slot(position));
        } else if (kind != Route::Kind::nothing_new) {
            share.last_added_to = kind == Route::Kind::open ? &share.runs.opens : &share.runs.updates;
            add_last_of(*route->list, *share.last_added_to);
            ++in_runs;
        }
    }

    // Following one or two connections costs less than comparing them.
    last_states_ = in_runs == states.size() && in_runs > 2 ? states : std::span<const ChannelState>();
    last_routes_.clear();
    if (last_states_.empty()) return;
    const auto note_routes = [this](Tier& tier) {
        for (Audience audience = 0; audience < audience_count; ++audience) {
            const Route& route = tier.routes[audience];
            if (route.actor_serial == actor_serial_) last_routes_.push_back({&tier, audience, route.list});
        }
    };
    std::ranges::for_each(tiers_, note_routes);
    note_routes(opens_);
}

const RunBuilder::Route& RunBuilder::find_route(Tier& tier, Audience audience) {
    if (&tier == &opens_) return find_open_route(audience);
    Route& route = tier.routes[audience];
    // An owner gets the same bits as everybody else, unless something conditional has changed.
    if (audience != 0 && (!actor_->has_conditions || !encoding_for(tier, 0).depends_on_audience))
        return route = route_for(tier, 0);

    if (has_mixed_roles(audience)) return route = {actor_serial_, Route::Kind::individually};
    const Encoding encoding = encoding_for(tier, audience);
    route = {actor_serial_, encoding.kind};
    if (encoding.kind == Route::Kind::update) add_to_list(tier, audience, encoding.place);
    return route;
}

const RunBuilder::Route& RunBuilder::find_open_route(Audience audience) {
    Route& route = opens_.routes[audience];
    route = {actor_serial_, Route::Kind::individually};
    if (!calls_.empty() || has_mixed_roles(audience)) return route;
    const bool was_sent = actor_->created_at <= multicasts_.sent_through();
    const EncodedContent content =
        encoder_.encode(*actor_, ContentKey{0, audience, false, was_sent}.simplified_for(*actor_));
    if (content.broken_limit != nullptr || content.bit_count > longest_shared_bits) return route;

    ListedOpen& listed = listed_opens_[audience];
    const LastOpen open{content.spawn, actor_->guid, audience};
    const BunchPlace place = encoder_.as_open(content, open, listed.open);
    if (place.whole_bits > longest_shared_bits) return route;
    exports_.clear();
    for (const NeededExport& each : encoder_.exports(content)) {
        if (each.entry->guid.is_static()) exports_.push_back(each.entry->guid);
    }
    listed.open = open;
    listed.has_new_exports = exports_ != listed.exports;
    std::swap(exports_, listed.exports);
    route.kind = Route::Kind::open;
    add_to_list(opens_, audience, place);
    return route;
}

void RunBuilder::add_to_list(Tier& tier, Audience audience, const BunchPlace& place) {
    BunchList*& list = tier.lists[audience];
    if (list == nullptr) list = &new_list();
    list->add(channels_->id, actor_->id, place);
    tier.routes[audience].list = list;
}

RunBuilder::Encoding RunBuilder::encoding_for(const Tier& tier, Audience audience) {
    // Only a client that has acked the actor's creation gets an update.
    const Version baseline = std::max(tier.baseline - std::min(tier.baseline, channels_->lag), actor_->created_at);
    const ContentKey key = ContentKey{baseline, audience}.simplified_for(*actor_);
    if (const auto known = std::ranges::find(encodings_, key, &Encoding::key); known != encodings_.end()) return *known;

    Encoding& encoding = encodings_.emplace_back(Encoding{key, Route::Kind::individually});
    // Complete content needs a header with the channel's own audience, and may be long.
    if (key.baseline == 0 || key.baseline < actor_->visibility_changed_at || has_dead_argument_) return encoding;
    const EncodedContent content = encoder_.encode(*actor_, key);
    encoding.depends_on_audience = content.depends_on_audience;
    if (!content.is_plain || content.broken_limit != nullptr || content.bit_count + calls_.size() > longest_shared_bits)
        return encoding;
    encoding.kind = content.is_empty && calls_.empty() ? Route::Kind::nothing_new : Route::Kind::update;
    encoding.place = calls_.empty() ? content.plain : encoder_.with_calls(content, calls_.view());
    return encoding;
}

void RunBuilder::encode_multicasts() {
    CallSequence calls(actor_->guid);
    for (const RecentMulticasts::Entry* each : multicasts_.since(*actor_, multicasts_.sent_through())) {
        if (each->version > records_.newest_version()) continue;
        calls.write(calls_, *each->call, each->sequence);
        for (const NetGuid target : each->call->arguments.references) {
            if (target && target != gone_guid && package_map_.find(target) == nullptr) has_dead_argument_ = true;
        }
    }
    if (!calls_.empty()) CallSequence::write_end(calls_);
}

BunchList& RunBuilder::new_list() {
    if (lists_in_use_ == lists_.size()) lists_.emplace_back(encoder_);
    BunchList& list = lists_[lists_in_use_++];
    list.clear(due_count_);
    return list;
}

void RunBuilder::limit(ClientConnection& client, std::size_t bits) {
    Runs& runs = shares_[client.index].runs;
    const std::size_t update_bits = bits_of(runs.updates);
    // Channels that wait their turn are sure of half. Opens also stay behind those that are waiting already.
    const auto room = [&] { return client.schedule.has_pending() ? bits / 2 : bits; };
    if (update_bits + bits_of(runs.opens) > room() || !client.schedule.bulk().empty()) withdraw(runs.opens, client);
    if (update_bits > room()) withdraw(runs.updates, client);
}

void RunBuilder::join_long_runs() {
    const auto join = [](std::span<const Run> runs) {
        for (const Run& run : runs) {
            if (run.end - run.first >= shortest_copied_run && !run.list->is_joined()) run.list->join();
        }
    };
    for (const ClientConnection* client : connections_.all()) {
        join(shares_[client->index].runs.updates);
        join(shares_[client->index].runs.opens);
    }
}

}  // namespace sheaf::detail
