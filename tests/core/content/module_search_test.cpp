#include "content_rig.hpp"

namespace module_search {
using namespace content_rig;
namespace fs = std::filesystem;

TEST_CASE("a feature in NAME.content finds the library beside that folder, however the folder is spelled") {
    const Folder folder;
    folder.write("lib/boats.content/features/harbour.toml", "format = 1\nmodule = 'boats'");
    folder.write("other/features/ferry.toml", "format = 1\nmodule = 'boats'");
    fs::copy_file(SHEAF_BOATS_FILE, folder.path("lib/" + os::library_file_name("boats")));
    std::vector<std::string> spellings{"lib/boats.content", "lib/boats.content/", "lib/boats.content/."};
#ifndef _WIN32
    fs::create_directory_symlink("lib/boats.content", folder.path(spellings.emplace_back("link")));
#endif
    const auto loads = [](std::vector<std::string> content_dirs, const std::string& feature) {
        Engine engine({.content_dirs = std::move(content_dirs), .log_sink = [](LogLevel, std::string_view) {}});
        return engine.start_game().subsystem<FeatureManager>()->load(feature) && engine.find_class("Boat") != nullptr;
    };

    for (const std::string& content : spellings) {
        CAPTURE(content);
        CHECK(loads({folder.path(content)}, "harbour"));
        CHECK(loads({(fs::proximate(folder.path()) / content).string()}, "harbour"));
        CHECK(loads({folder.path("other"), folder.path(content)}, "ferry"));
    }
    // Code is not loaded from beside just any folder.
    fs::copy_file(SHEAF_BOATS_FILE, folder.path(os::library_file_name("boats")));
    CHECK_FALSE(loads({folder.path("other")}, "ferry"));
}

}  // namespace module_search
