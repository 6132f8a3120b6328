#include "feature/feature_set.hpp"

#include "content/content_search.hpp"

#include <sheaf/core/base/log.hpp>

#include <algorithm>

namespace sheaf::detail {
namespace {

Error cannot(std::string_view verb, std::string_view feature, std::string_view cause) {
    return {printable(fmt::format("cannot {} the feature {}: {}", verb, excerpt(feature), cause))};
}

bool lists(const std::vector<std::string>& names, std::string_view name) {
    return std::ranges::find(names, name) != names.end();
}

}  // namespace

std::size_t FeatureSet::index_of(std::string_view name) const {
    return std::ranges::find_if(active_, [&](const Active& each) { return each.feature->name == name; }) -
           active_.begin();
}

const Feature* FeatureSet::find_dependent(std::string_view name) const {
    for (const Active& each : active_) {
        if (lists(each.feature->dependencies, name)) return each.feature;
    }
    return nullptr;
}

std::vector<std::string> FeatureSet::active_names() const {
    std::vector<std::string> names;
    names.reserve(active_.size());
    for (const Active& each : active_) names.push_back(each.feature->name);
    return names;
}

Result<void> FeatureSet::load(std::string_view name) {
    if (const Result<const Feature*> feature = library_.load(name); !feature)
        return cannot("load", name, feature.error());
    return {};
}

Result<void> FeatureSet::activate(std::string_view name) {
    const Result<const Feature*> feature = library_.load(name);
    if (!feature) return cannot("activate", name, feature.error());
    const std::size_t active_before = active_.size();
    if (const Result<void> started = start(**feature); !started) {
        stop_after(active_before);
        return cannot("activate", name, started.error());
    }
    active_[index_of(name)].is_wanted = true;
    return {};
}

Result<void> FeatureSet::start(const Feature& feature) {
    if (is_active(feature.name)) return {};
    for (const std::string& dependency : feature.dependencies) {
        if (Result<void> started = start(*library_.find(dependency)); !started) return started;
    }
    for (const std::string& warning : feature.warnings) outer_.log().warn(warning);

    Active active{&feature};
    for (const Feature::Action& action : feature.actions) {
        const Result<FeatureAction*> instance = ActionAccess::create(feature, action, outer_);
        if (instance && *instance == nullptr) continue;
        const Result<void> outcome = instance ? ActionAccess::activate(**instance) : Error{instance.error()};
        if (!outcome) {
            if (instance) ActionAccess::discard(**instance);
            stop_actions(active);
            return Error{located(feature.file, action.line, action.class_name + ": " + outcome.error())};
        }
        active.actions.emplace_back(*instance);
    }
    active_.push_back(std::move(active));
    return {};
}

Result<void> FeatureSet::deactivate(std::string_view name) {
    if (find_loaded(name) == nullptr) {
        const Result<std::filesystem::path> file = find_content(outer_.engine(), ContentKind::feature, name);
        if (!file) return cannot("deactivate", name, file.error());
    }
    if (!is_active(name)) return {};
    if (const Feature* dependent = find_dependent(name)) {
        return cannot("deactivate", name, fmt::format("the active feature {} depends on it", dependent->name));
    }
    active_[index_of(name)].is_wanted = false;
    for (std::size_t i = active_.size(); i-- > 0;) {
        if (!active_[i].is_wanted && find_dependent(active_[i].feature->name) == nullptr) stop(i);
    }
    return {};
}

Result<void> FeatureSet::unload(std::string_view name) {
    if (is_active(name)) return cannot("unload", name, "it is active");
    if (const Result<void> unloaded = library_.unload(name); !unloaded) return cannot("unload", name, unloaded.error());
    return {};
}

Result<void> FeatureSet::follow(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
        const Result<const Feature*> feature = library_.load(name);
        if (!feature) return cannot("load", name, feature.error());
        for (const std::string& dependency : (*feature)->dependencies) {
            if (std::ranges::find(names, dependency) < std::ranges::find(names, name)) continue;
            return cannot("activate", name,
                          fmt::format("here it depends on {}, but on the server it does not", dependency));
        }
    }
    for (std::size_t i = active_.size(); i-- > 0;) {
        if (!lists(names, active_[i].feature->name)) stop(i);
    }
    for (const std::string& name : names) {
        if (Result<void> activated = activate(name); !activated) return activated;
    }
    std::ranges::sort(active_, {}, [&](const Active& each) { return std::ranges::find(names, each.feature->name); });
    return {};
}

void FeatureSet::stop_after(std::size_t count) {
    while (active_.size() > count) stop(active_.size() - 1);
}

void FeatureSet::stop(std::size_t index) {
    const Active active = std::move(active_[index]);
    active_.erase(active_.begin() + static_cast<std::ptrdiff_t>(index));
    stop_actions(active);
}

void FeatureSet::stop_actions(const Active& active) {
    std::ranges::for_each(active.actions.rbegin(), active.actions.rend(), [](const Ref<FeatureAction>& action) {
        if (action) ActionAccess::deactivate(*action);
    });
}

std::vector<std::string> FeatureSet::wanted_names() const {
    std::vector<std::string> names;
    for (const Active& each : active_) {
        if (each.is_wanted) names.push_back(each.feature->name);
    }
    return names;
}

FeatureSet::Suspended FeatureSet::suspend() {
    Suspended features{loaded_names(), wanted_names()};
    stop_after(0);
    library_.forget_files();
    return features;
}

Result<void> FeatureSet::resume(const Suspended& features) {
    Result<void> result;
    for (const std::string& name : features.loaded) {
        if (Result<void> loaded = load(name); !loaded) result = std::move(loaded);
    }
    for (const std::string& name : features.wanted) {
        if (Result<void> activated = activate(name); !activated) result = std::move(activated);
    }
    return result;
}

}  // namespace sheaf::detail
