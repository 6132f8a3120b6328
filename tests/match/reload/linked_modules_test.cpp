// Module files in the test's own process, so that each system's loader is tried.

#include "catch.hpp"
#include "temp_folder.hpp"

#include <sheaf/core/content/module_file.hpp>
#include <sheaf/os/os.hpp>
#include <sheaf/testing.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace linked_modules_test {

namespace fs = std::filesystem;

std::string bytes_of(const std::string& file) {
    std::ostringstream bytes;
    bytes << std::ifstream(file, std::ios::binary).rdbuf();
    return bytes.str();
}

/// Writes the module `name` into the folder, over any earlier build, and returns its path.
std::string install(const support::TempFolder& folder, std::string_view name, const std::string& bytes) {
    std::string file = folder.write(sheaf::os::library_file_name(name), bytes);
    const bool is_written = bytes_of(file) == bytes;
    CHECK(is_written);
    return file;
}

sheaf::ModuleDefinition load(const std::string& file) {
    const sheaf::Result<sheaf::ModuleDefinition> definition = sheaf::load_module_file(file);
    if (!definition) FAIL(definition.error());
    return *definition;
}

/// How many files of that module this process has loaded, hidden copies included.
std::ptrdiff_t instances_of(std::string_view name) {
    return std::ranges::count_if(sheaf::os::loaded_libraries(), [&](const fs::path& each) {
        return each.filename().string().find(sheaf::os::library_file_name(name)) != std::string::npos;
    });
}

TEST_CASE("a module that links a loaded module shares its hidden copy, and the file can still be rebuilt") {
    const support::TempFolder folder;
    folder.write("probe_1.content/tables/readings.toml", "format = 1\n");
    const std::string file = install(folder, "probe", bytes_of(FIRST_PROBE));
    const std::string user = install(folder, "probe_user", bytes_of(PROBE_USER));

    const sheaf::ModuleDefinition first = load(file);
    CHECK(first.build != 0);
    CHECK(fs::path(first.content_dir) == fs::canonical(folder.path("probe_1.content")));
    const sheaf::Engine engine({.modules = {first, load(user)}});
    CHECK(instances_of("probe") == 1);

    install(folder, "probe", bytes_of(SECOND_PROBE));
    const sheaf::ModuleDefinition second = load(file);
    CHECK(second.build != 0);
    CHECK(second.describe != first.describe);
    CHECK(instances_of("probe") == 2);
    CHECK_THAT(sheaf::load_module_file(user).error(), ContainsSubstring("would get the build from before the reload"));

    install(folder, "probe", bytes_of(FIRST_PROBE));
    CHECK(load(file).describe == first.describe);
}

TEST_CASE("a module finds the module that it links, which then runs from its own file") {
    const support::TempFolder folder;
    const std::string file = install(folder, "gauge", bytes_of(GAUGE));
    const sheaf::Engine engine({.modules = {load(install(folder, "gauge_user", bytes_of(GAUGE_USER)))}});
    CHECK(instances_of("gauge") == 1);

    const std::vector<fs::path> loaded = sheaf::os::loaded_libraries();
    const auto linked = std::ranges::find(loaded, fs::path(file).filename(), &fs::path::filename);
    REQUIRE(linked != loaded.end());
    CHECK(load(linked->string()).build == 0);
    CHECK(instances_of("gauge") == 1);
}

}  // namespace linked_modules_test
