// Level and feature files. What `sheaf-check` passes must also play.

#include "game/content.hpp"
#include "pieces.hpp"
#include "session/sides.hpp"
#include "target.hpp"

#include <sheaf/core/detail/file_check.hpp>
#include <sheaf/core/detail/lifecycle.hpp>

namespace sheaf::fuzz {
namespace {

bool passes_check(const std::string& file) {
    // Most inputs take less time than making one does.
    static Engine editor({.modules = {depot_module()},
                          .content_dirs = {content_folder().root()},
                          .is_editor = true,
                          .log_sink = discard_log});
    const detail::FileReport report = detail::check_file(editor, file);
    detail::Lifecycle::free_pending_destroy(editor);
    require_plain_text(report.summary);
    for (const std::string& warning : report.warnings) require(printable(warning) == warning, warning);
    for (const std::string& error : report.errors) require(printable(error) == error && error.starts_with(file), error);
    return report.errors.empty();
}

bool run_level(std::string_view input) {
    if (!passes_check(content_folder().write("levels/input.toml", input))) return false;
    ServerSide side({.level = "input", .net_mode = NetMode::listen_server});
    side.step();
    require_plain_text(side.server.tree());
    side.check();
    return true;
}

Inputs level_seeds() {
    return {std::string(hall_toml), "format = 1\n",
            "format = 1\nactor = [{ name = \"a\", class = \"Crate\", heat = 1.5, labels = [] }]\n",
            "format = 1\n[[actor]]\nname = \"a\"\nclass = \"PlayerController\"\nowner = \"b\"\npawn = \"b\"\n"
            "[[actor]]\nname = \"b\"\nclass = \"Pawn\"\ncontroller = \"a\"\n"};
}

/// The input is the feature `input`, and then `other`.
bool run_feature(std::string_view input) {
    const std::vector<std::string_view> files = split(input);
    content_folder().write("features/other.toml", files.size() > 1 ? files[1] : "");
    if (!passes_check(content_folder().write("features/input.toml", files[0]))) return false;
    ServerSide side({.level = "hall", .net_mode = NetMode::listen_server});
    FeatureManager& features = *side.server.game().subsystem<FeatureManager>();
    const auto is_active = static_cast<bool>(features.activate("input"));
    side.step();
    require(static_cast<bool>(features.deactivate("input")), "an active feature cannot be deactivated");
    require(features.active_features().empty(), "a dependency stayed active");
    side.check();
    return is_active;
}

Inputs feature_seeds() {
    return {std::string(gears_toml), std::string(customs_toml),
            join({"format = 1\ndepends_on = [\"other\", \"gears\"]", std::string(customs_toml)})};
}

}  // namespace

Target level_target() {
    return {"level", Syntax::toml, run_level, level_seeds};
}

Target feature_target() {
    return {"feature", Syntax::toml, run_feature, feature_seeds};
}

}  // namespace sheaf::fuzz
