#include "base/scope_exit.hpp"
#include "content/content_search.hpp"
#include "feature/feature_set.hpp"

#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/feature/component_manager.hpp>
#include <sheaf/core/feature/feature_manager.hpp>

namespace sheaf {

FeatureManager::FeatureManager() : features_(std::make_unique<detail::FeatureSet>(*this)) {}
FeatureManager::~FeatureManager() = default;

void FeatureManager::on_init() {
    require<ComponentManager>();
}

void FeatureManager::on_uninit() {
    changing_ = true;
    features_->stop_after(0);
}

Result<void> FeatureManager::change(detail::FunctionRef<Result<void>()> step) {
    if (is_destroying()) return Error{"features cannot change while the game is ending"};
    if (changing_) return Error{"features cannot change from within another change; use the signal `changed`"};
    const std::vector<std::string> before = active_features();
    Result<void> outcome;
    {
        changing_ = true;
        const detail::ScopeExit finish([this] { changing_ = false; });
        outcome = step();
    }
    if (active_features() != before) detail::run_callback(*this, "a handler of a change", [&] { changed.emit(); });
    return outcome;
}

Result<void> FeatureManager::load(std::string_view name) {
    return change([&] { return features_->load(name); });
}

Result<void> FeatureManager::activate(std::string_view name) {
    if (!has_authority()) return Error{"only the server can activate the feature " + detail::excerpt(name)};
    return change([&] { return features_->activate(name); });
}

Result<void> FeatureManager::deactivate(std::string_view name) {
    if (!has_authority()) return Error{"only the server can deactivate the feature " + detail::excerpt(name)};
    return change([&] { return features_->deactivate(name); });
}

Result<void> FeatureManager::unload(std::string_view name) {
    return change([&] { return features_->unload(name); });
}

std::optional<FeatureState> FeatureManager::state(std::string_view name) const {
    if (features_->is_active(name)) return FeatureState::active;
    if (features_->find_loaded(name) != nullptr) return FeatureState::loaded;
    if (detail::find_content(engine(), detail::ContentKind::feature, name)) return FeatureState::registered;
    return std::nullopt;
}

std::vector<std::string> FeatureManager::known_features() const {
    return detail::list_content(engine(), detail::ContentKind::feature);
}

std::vector<std::string> FeatureManager::active_features() const {
    return features_->active_names();
}

std::optional<std::uint64_t> FeatureManager::checksum(std::string_view name) const {
    const detail::Feature* feature = features_->find_loaded(name);
    return feature == nullptr ? std::nullopt : std::optional(feature->checksum());
}

Result<void> detail::FeatureAccess::follow_server(FeatureManager& manager, const std::vector<std::string>& names) {
    return manager.change([&] { return manager.features_->follow(names); });
}

}  // namespace sheaf
