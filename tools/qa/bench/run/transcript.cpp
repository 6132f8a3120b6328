#include "run/transcript.hpp"

#include "scene/model.hpp"

#include <algorithm>
#include <array>
#include <numbers>
#include <vector>

namespace sheaf::bench {
namespace {

void write_words(std::ostream& out, std::span<const std::int32_t> words) {
    out.write(reinterpret_cast<const char*>(words.data()), static_cast<std::streamsize>(words.size_bytes()));
}

void write_numbers(std::ostream& out, auto... numbers) {
    write_words(out, std::array{static_cast<std::int32_t>(numbers)...});
}

/// Gathers entries, to write them after their count.
class EntryList {
public:
    void add(auto... numbers) {
        words_.insert(words_.end(), {static_cast<std::int32_t>(numbers)...});
        ++count_;
    }
    void write(std::ostream& out) const {
        write_numbers(out, count_);
        write_words(out, words_);
    }

private:
    std::vector<std::int32_t> words_;
    std::size_t count_ = 0;
};

void write_states(std::ostream& out, const Model& model) {
    for (const auto& [position, yaw, health, team, name] : model.actors()) {
        write_numbers(out, position[0], position[1], position[2], yaw, health, team);
        out << name;
    }
    for (const Loadout& loadout : model.loadouts()) write_words(out, loadout);
}

/// Who sees what, by the rule that Sheaf's scene uses.
class Views {
public:
    explicit Views(const Model& model)
        : model_(model),
          views_(model.scene().has_avatars ? model.scene().clients : 0, {std::vector<bool>(model.scene().actors)}) {}

    bool sees(std::uint32_t client, std::uint32_t actor) const { return views_[client].sees[actor]; }

    /// Call it once a tick.
    void write_changes(std::ostream& out) {
        if (ticks_++ % ticks_between_searches == 0) search();
        EntryList changes;
        for (std::uint32_t client = 0; client < views_.size(); ++client) {
            View& view = views_[client];
            const auto look_at = [&](std::uint32_t id, const Position& position) {
                if (id >= view.sees.size()) view.sees.resize(id + 1);
                const bool sees = model_.distance(client, position) <= (view.sees[id] ? farthest_metres : sight_metres);
                if (sees != view.sees[id]) changes.add(client, id, sees);
                view.sees[id] = sees;
            };
            for (const std::uint32_t actor : view.candidates) look_at(actor, model_.actors()[actor].position);
            for (const ProjectileState& each : model_.projectiles()) {
                look_at(model_.scene().actors + each.serial, each.position);
            }
        }
        changes.write(out);
    }

private:
    static constexpr int ticks_between_searches = 60;
    /// How much nearer two actors can come in that time.
    static constexpr double drift_metres =
        2 * std::numbers::sqrt2 * longest_step * ticks_between_searches / centimetres_per_metre;

    struct View {
        /// By id.
        std::vector<bool> sees;
        std::vector<std::uint32_t> candidates{};
    };

    void search() {
        for (std::uint32_t client = 0; client < views_.size(); ++client) {
            View& view = views_[client];
            view.candidates.clear();
            for (std::uint32_t actor = 0; actor < model_.scene().actors; ++actor) {
                if (model_.distance(client, actor) <= sight_metres + drift_metres) view.candidates.push_back(actor);
            }
        }
    }
    static_assert(sight_metres + drift_metres > farthest_metres + 1, "what is in view must stay a candidate");

    const Model& model_;
    std::vector<View> views_;
    int ticks_ = 0;
};

void write_changes(std::ostream& out, const Model& model, const Model::Tick& tick) {
    EntryList moves;
    for (const Move& move : tick.moves) {
        const Position& position = model.actors()[move.actor].position;
        moves.add(move.actor, position[0], position[1], move.yaw, move.health ? *move.health : -1);
    }
    moves.write(out);
    EntryList changes;
    for (const auto& [actor, slot, value] : tick.events.changes) changes.add(actor, slot, value);
    changes.write(out);
}

void write_projectiles(std::ostream& out, const Model& model, const std::vector<Shot>& shots) {
    const std::size_t first_id = model.scene().actors;
    const std::size_t life = projectile_life_ticks * shots.size();
    EntryList expired;
    EntryList fired;
    for (const auto& [serial, shooter, velocity] : shots) {
        if (serial >= life) expired.add(first_id + serial - life);
        const Position& position = model.actors()[shooter].position;
        fired.add(first_id + serial, position[0], position[1], position[2], velocity[0], velocity[1]);
    }
    expired.write(out);
    fired.write(out);
}

void write_multicasts(std::ostream& out, const Scene& scene, const Views& views, std::span<const Multicast> all) {
    EntryList multicasts;
    EntryList recipients;
    for (const auto& [actor, is_reliable, argument] : all) {
        std::uint32_t count = 0;
        for (std::uint32_t client = 0; client < scene.clients; ++client) {
            if (!views.sees(client, actor)) continue;
            recipients.add(client);
            ++count;
        }
        multicasts.add(actor, is_reliable, argument, count);
    }
    multicasts.write(out);
    recipients.write(out);
}

}  // namespace

void write_transcript(const Plan& plan, std::ostream& out) {
    const Scene& scene = plan.scene;
    const std::uint32_t warm_up_ticks = scene.is_join() ? 0 : plan.warm_up_ticks;
    const std::uint32_t ticks = scene.is_join() ? 0 : plan.ticks;
    Model model(scene);
    Views views(model);
    write_numbers(out, scene.actors, scene.clients, scene.has_avatars, scene.has_managers, warm_up_ticks, ticks);
    write_states(out, model);
    EntryList avatars;
    for (std::uint32_t client = 0; scene.has_avatars && client < scene.clients; ++client) {
        avatars.add(scene.avatar_of(client));
    }
    avatars.write(out);
    views.write_changes(out);
    for (std::uint32_t count = 0; count < warm_up_ticks + ticks; ++count) {
        const Model::Tick tick = model.step();
        write_changes(out, model, tick);
        write_projectiles(out, model, tick.events.shots);
        views.write_changes(out);
        write_multicasts(out, scene, views, tick.events.multicasts);
    }
    write_states(out, model);
}

}  // namespace sheaf::bench
