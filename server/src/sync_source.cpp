#include "sync_source.hpp"

#include <sheaf/core/detail/tables.hpp>
#include <sheaf/core/feature/feature_manager.hpp>

#include <algorithm>
#include <utility>

namespace sheaf::detail {

SyncSource::SyncSource(GameInstance& game, Authority& authority) : game_(game), authority_(authority) {
    const auto classes_changed = [this](Package& /*package*/) {
        ++stamp_.classes;
        schema_.reset();
        features_.reset();
    };
    subscriptions_.push_back(game.engine().module_loaded.subscribe(classes_changed));
    for (const ModuleDefinition& each : game.engine().modules()) builds_[each.name] = each.build;
    subscriptions_.push_back(
        game.engine().module_loaded.subscribe([this](Package& package) { on_module_loaded(package.name()); }));
    subscriptions_.push_back(game.engine().module_unloading.subscribe(classes_changed));
    subscriptions_.push_back(game.world_closing.subscribe(
        [this](World& /*world*/) { past_worlds_[stamp_.world++] = {current_level(), list_features()}; }));
    subscriptions_.push_back(game.subsystem<FeatureManager>()->changed.subscribe([this] {
        ++stamp_.features;
        features_.reset();
    }));
}

Sync SyncSource::make_sync(std::uint32_t number, const SyncStamp& known, std::uint32_t world) {
    if (!features_) features_ = list_features();
    if (!schema_) schema_ = describe_schema(game_.engine());
    Sync sync{.number = number,
              .features = *features_,
              .schema = known.classes == stamp_.classes ? std::nullopt : schema_,
              .tables = list_tables(),
              .epoch = stamp_.epoch};
    const auto is_rebuilt = [&](const auto& each) { return rebuilt_.contains(each.package); };
    if (sync.schema) std::erase_if(*sync.schema, is_rebuilt);
    std::erase_if(sync.tables, is_rebuilt);
    if (known.epoch != stamp_.epoch) sync.reloaded = reloaded_;
    if (world == stamp_.world) {
        sync.level = current_level();
        return sync;
    }
    // The past world's actors may need features that the server has unloaded since. Those are listed as inactive.
    const PastWorld& past = past_worlds_.at(world);
    sync.level = past.level;
    for (const SyncedFeature& feature : past.features) {
        if (std::ranges::count(*features_, feature.name, &SyncedFeature::name) == 0)
            sync.features.push_back({feature.name, feature.checksum});
    }
    return sync;
}

void SyncSource::on_module_loaded(const std::string& name) {
    const std::vector<ModuleDefinition> modules = game_.engine().modules();
    const auto loaded = std::ranges::find(modules, name, &ModuleDefinition::name);
    if (loaded == modules.end()) return;
    const std::uint64_t before = std::exchange(builds_[name], loaded->build);
    if (before == 0 || loaded->build == 0 || before == loaded->build) return;
    if (rebuilt_.empty()) active_before_rebuilt_ = game_.subsystem<FeatureManager>()->active_features();
    rebuilt_[name] = false;
}

bool SyncSource::uses_rebuilt_module() const {
    if (rebuilt_.empty()) return false;
    const auto is_new_feature = [&](const std::string& each) {
        return std::ranges::count(active_before_rebuilt_, each) == 0;
    };
    // Its automatic subsystems come with the load itself.
    const auto is_its_object = [&](const Object* each) {
        return rebuilt_.contains(each->type().outer()->name()) && !each->is_a<Subsystem>();
    };
    return std::ranges::any_of(game_.subsystem<FeatureManager>()->active_features(), is_new_feature) ||
           std::ranges::any_of(authority_.objects(), is_its_object);
}

std::optional<ModuleDefinition> SyncSource::take_rebuilt_module() {
    if (rebuilt_.empty()) return std::nullopt;
    // Its reload has failed, so the schema check must decide about each client.
    if (std::erase_if(rebuilt_, [](const auto& each) { return each.second; }) > 0) ++stamp_.classes;
    for (const ModuleDefinition& each : game_.engine().modules()) {
        if (!rebuilt_.contains(each.name)) continue;
        rebuilt_[each.name] = true;
        return each;
    }
    return std::nullopt;
}

void SyncSource::on_reloaded(const ModuleDefinition& module, bool has_new_code) {
    auto entry = std::ranges::find(reloaded_, module.name, &ReloadedModule::name);
    if (entry == reloaded_.end()) entry = reloaded_.insert(entry, {module.name});
    entry->build = module.build;
    entry->reloaded_in = ++stamp_.epoch;
    if (rebuilt_.erase(module.name) > 0 || has_new_code) entry->changed_in = stamp_.epoch;
    ++stamp_.classes;
    schema_.reset();
    features_.reset();
}

void SyncSource::forget_worlds_before(std::uint32_t world) {
    past_worlds_.erase(past_worlds_.begin(), past_worlds_.lower_bound(world));
}

SyncedLevel SyncSource::current_level() {
    const Level& level = game_.current_world()->level();
    return {level.name(), level.outer()->name(), level.checksum(), authority_.world_guids()};
}

std::vector<SyncedFeature> SyncSource::list_features() const {
    const FeatureManager& manager = *game_.subsystem<FeatureManager>();
    std::vector<SyncedFeature> features;
    const auto add = [&](const std::string& name, bool active) {
        features.push_back({name, manager.checksum(name).value_or(0), active});
    };
    for (const std::string& name : manager.active_features()) add(name, true);
    for (const std::string& name : manager.known_features()) {
        if (manager.state(name) == FeatureState::loaded) add(name, false);
    }
    return features;
}

std::vector<SyncedTable> SyncSource::list_tables() const {
    std::vector<SyncedTable> tables;
    for (const TableData* table : tables_of(game_.engine()).all())
        tables.push_back({table->recipe.name, table->package, table->checksum, table->number.value()});
    return tables;
}

}  // namespace sheaf::detail
