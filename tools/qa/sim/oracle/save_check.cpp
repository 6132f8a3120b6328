#include "oracle/save_check.hpp"

#include <algorithm>
#include <cmath>

namespace sim {
namespace {

using Return = KeptActor::Return;

std::string joined(const auto& texts) {
    std::string all;
    for (const std::string& text : texts) all += (all.empty() ? "" : ", ") + text;
    return "[" + all + "]";
}

std::set<Key> keys_of(const KeptMatch& match, bool (*counts)(const KeptActor&)) {
    std::set<Key> keys;
    for (const KeptActor& actor : match.actors) {
        if (!counts(actor)) continue;
        for (const KeptObject& object : actor.objects) keys.insert(object.key);
    }
    return keys;
}

/// An actor that stays behind at a logout is in the save twice if another player then gets it.
const KeptActor* find_twin(const KeptActor& actor, const KeptMatch& match) {
    const KeptActor* twin = nullptr;
    for (const KeptActor& each : match.actors) {
        if (each.key() == actor.key() && (twin == nullptr || each.player == actor.player)) twin = &each;
    }
    return twin;
}

const KeptObject* find_kept(const KeptActor& actor, const Key& key) {
    const auto found = std::ranges::find(actor.objects, key, &KeptObject::key);
    return found != actor.objects.end() ? &*found : nullptr;
}

/// The objects that both have, in the order of the first.
std::vector<Key> shared_order(const KeptActor& actor, const KeptActor& other) {
    std::vector<Key> keys;
    for (const KeptObject& object : actor.objects) {
        if (object.feature.empty() && find_kept(other, object.key) != nullptr) keys.push_back(object.key);
    }
    return keys;
}

}  // namespace

void SaveCheck::check_start(const KeptMatch& saved, const KeptMatch& restored) {
    if (restored.levels != saved.levels)
        blame("has the levels " + joined(restored.levels) + ", not " + joined(saved.levels));
    if (restored.features != saved.features)
        blame("has the features " + joined(restored.features) + ", not " + joined(saved.features));
    // A world's time is a difference of two others, and so may round differently.
    if (restored.game_time != saved.game_time || std::abs(restored.world_time - saved.world_time) > 1e-9) {
        blame("has the times " + std::to_string(restored.game_time) + " and " + std::to_string(restored.world_time) +
              ", not " + std::to_string(saved.game_time) + " and " + std::to_string(saved.world_time));
    }
    check_objects(saved, restored);
}

void SaveCheck::check_objects(const KeptMatch& saved, const KeptMatch& restored) {
    live_at_save_ = keys_of(saved, [](const KeptActor& each) { return !each.is_away; });
    features_now_ = restored.features;
    live_now_ = keys_of(restored, [](const KeptActor& /*each*/) { return true; });
    of_players_now_ = keys_of(restored, [](const KeptActor& each) { return each.returns != Return::with_world; });
    for (const KeptActor& actor : saved.actors) check_present(actor, restored);
    std::set<std::pair<Key, std::optional<std::size_t>>> seen;
    for (const KeptActor& actor : restored.actors) {
        if (!seen.emplace(actor.key(), actor.player).second)
            blame("has the " + actor.type() + " " + actor.key() + " twice");
        const KeptActor* twin = find_twin(actor, saved);
        const bool is_as_saved =
            twin != nullptr && (twin->returns == Return::with_world || twin->player == actor.player);
        if (is_as_saved)
            compare_actors(*twin, actor);
        else if (!actor.player || !saved.waiting.contains(actor.key()))
            check_new(actor, saved);
    }
}

void SaveCheck::check_present(const KeptActor& saved, const KeptMatch& restored) {
    if (saved.returns == Return::unpromised) return;
    if (saved.returns != Return::with_world && !has(restored.players, saved.player.value())) return;
    const auto stands_for_it = [&](const KeptActor& each) {
        if (saved.returns != Return::with_spawn) return each.key() == saved.key();
        return each.player == saved.player && each.type() == saved.type() && each.objects.front().is_restored;
    };
    if (std::ranges::none_of(restored.actors, stands_for_it)) blame("lacks the " + saved.type() + " " + saved.key());
}

void SaveCheck::check_new(const KeptActor& actor, const KeptMatch& saved) {
    const KeptObject& root = actor.objects.front();
    // What came while the world opened returns with the world, whoever has owned it since.
    const KeptActor* twin = find_twin(actor, saved);
    if (actor.returns == Return::unpromised && twin != nullptr) return;
    if (root.is_restored || (actor.returns != Return::with_spawn && !root.is_automatic))
        blame("has the " + actor.type() + " " + actor.key() + ", which the save should not have brought back");
}

void SaveCheck::compare_actors(const KeptActor& saved, const KeptActor& restored) {
    if (saved.returns != Return::with_world) ++verdict_.evidence.restored_player_actors;
    for (const KeptObject& object : saved.objects) {
        // One feature may have added it inside what another has added, and then it needs both.
        const bool is_due = object.feature.empty() ||
                            (features_now_.contains(object.feature) && find_kept(restored, object.outer) != nullptr);
        if (const KeptObject* twin = find_kept(restored, object.key))
            compare_objects(object, *twin, saved);
        else if (is_due)
            blame("lacks the " + object.values.at("class") + " " + object.key + " in " + object.outer);
    }
    for (const KeptObject& object : restored.objects) {
        // A feature may have been off while the player was there, with an older record waiting for it.
        if (saved.is_away && !object.feature.empty()) continue;
        if (find_kept(saved, object.key) == nullptr && (object.is_restored || !object.is_automatic))
            blame("has the " + object.values.at("class") + " " + object.key + " in " + object.outer +
                  ", which the save lacked");
    }
    const std::vector<Key> order = shared_order(restored, saved);
    if (const std::vector<Key> expected = shared_order(saved, restored); order != expected)
        blame("has objects in the order " + joined(order) + ", not " + joined(expected));
}

void SaveCheck::compare_objects(const KeptObject& saved, const KeptObject& restored, const KeptActor& holder) {
    ++verdict_.evidence.restored_objects;
    const std::string name = "the " + saved.values.at("class") + " " + saved.key;
    const auto differ = [&](const std::string& what, const std::string& held, const std::string& expected) {
        blame("has \"" + held + "\" as the " + what + " of " + name + ", not \"" + expected + "\"");
    };

    if (restored.outer != saved.outer) differ("outer", restored.outer, saved.outer);
    for (const auto& [member, value] : saved.values) {
        const auto held = restored.values.find(member);
        if (held != restored.values.end() && held->second != value) differ(member, held->second, value);
    }
    for (const auto& [member, target] : saved.references) {
        if (!restored.references.contains(member)) continue;
        const Key& held = restored.references.at(member);
        const Key expected = target.empty() || live_now_.contains(target) ? target : Key(gone_key);
        // A game reads both as null, and a save need not tell them apart.
        const auto is_null = [](const Key& key) { return key.empty() || key == gone_key; };
        if (held == expected || (is_null(held) && is_null(expected))) continue;
        // A target that was out of play then may have returned with its player.
        if (target == gone_key && of_players_now_.contains(held) && !live_at_save_.contains(held)) continue;
        if (holder.is_away && !target.empty() && !target.starts_with('#')) continue;
        differ(member, held, expected);
    }
}

}  // namespace sim
