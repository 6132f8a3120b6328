#include "run/transcript.hpp"

#include "scene/script.hpp"

#include <array>
#include <numbers>
#include <vector>

namespace sheaf::bench {
namespace {

template <class... Numbers>
void write_numbers(std::ostream& out, Numbers... numbers) {
    const std::array words{static_cast<std::int32_t>(numbers)...};
    out.write(reinterpret_cast<const char*>(words.data()), sizeof words);
}

void write_states(std::ostream& out, const Model& model) {
    for (const auto& [position, yaw, health, team, name] : model.actors()) {
        write_numbers(out, position[0], position[1], position[2], yaw, health, team);
        out << name;
    }
}

/// Who sees what, by the rule that Sheaf's scene uses.
class Views {
public:
    Views(const Scene& scene, const Model& model)
        : model_(model), views_(scene.has_avatars ? scene.clients : 0, {std::vector<bool>(scene.actors)}) {}

    /// Call it once a tick.
    void write_changes(std::ostream& out) {
        if (ticks_++ % ticks_between_searches == 0) search();
        std::vector<std::array<std::uint32_t, 2>> changes;
        for (std::uint32_t client = 0; client < views_.size(); ++client) {
            View& view = views_[client];
            for (const std::uint32_t actor : view.candidates) {
                const bool sees = model_.distance(client, actor) <= (view.sees[actor] ? farthest_metres : sight_metres);
                if (sees != view.sees[actor]) changes.push_back({client, actor});
                view.sees[actor] = sees;
            }
        }
        write_numbers(out, changes.size());
        for (const auto [client, actor] : changes) write_numbers(out, client, actor, views_[client].sees[actor]);
    }

private:
    static constexpr int ticks_between_searches = 60;
    /// How much nearer two actors can come in that time.
    static constexpr double drift_metres =
        2 * std::numbers::sqrt2 * longest_step * ticks_between_searches / centimetres_per_metre;

    struct View {
        std::vector<bool> sees;
        std::vector<std::uint32_t> candidates{};
    };

    void search() {
        for (std::uint32_t client = 0; client < views_.size(); ++client) {
            View& view = views_[client];
            view.candidates.clear();
            for (std::uint32_t actor = 0; actor < view.sees.size(); ++actor) {
                if (model_.distance(client, actor) <= sight_metres + drift_metres) view.candidates.push_back(actor);
            }
        }
    }
    static_assert(sight_metres + drift_metres > farthest_metres + 1, "what is in view must stay a candidate");

    const Model& model_;
    std::vector<View> views_;
    int ticks_ = 0;
};

}  // namespace

void write_transcript(const Plan& plan, std::ostream& out) {
    const Scene& scene = plan.scene;
    const std::uint32_t warm_up_ticks = scene.is_join() ? 0 : plan.warm_up_ticks;
    const std::uint32_t ticks = scene.is_join() ? 0 : plan.ticks;
    Model model(scene);
    Views views(scene, model);
    write_numbers(out, scene.actors, scene.clients, scene.has_avatars, warm_up_ticks, ticks);
    write_states(out, model);
    views.write_changes(out);
    for (std::uint32_t tick = 0; tick < warm_up_ticks + ticks; ++tick) {
        write_numbers(out, scene.changes);
        for (const Move& move : model.step()) {
            const auto& position = model.actors()[move.actor].position;
            write_numbers(out, move.actor, position[0], position[1], move.yaw, move.health ? *move.health : -1);
        }
        views.write_changes(out);
    }
    write_states(out, model);
}

}  // namespace sheaf::bench
