#include "content_rig.hpp"

namespace module_files {
using namespace content_rig;

SHEAF_MODULE(first_of_two, module) {}
SHEAF_MODULE(second_of_two, module) {}

TEST_CASE("a module file gives its classes and its content") {
    const ModuleDefinition loaded = *load_module_file(SHEAF_TOWN_FILE);
    CHECK(loaded.name == "town");
    CHECK(loaded.content_dir == town_module().content_dir);

    const Engine engine({.modules = {loaded, town_module(), *load_module_file(SHEAF_BOATS_FILE)}});
    CHECK(engine.modules().size() == 2);
    CHECK(engine.modules().back().content_dir.empty());
    CHECK(engine.find_class("Boat") != nullptr);
    CHECK(load_level(engine, "square")->actors.size() == 3);
}

TEST_CASE("a module file runs from one hidden copy, unless the program links a library of its name") {
    const Folder folder;
    const std::string boats_file = folder.write("libboats.so", read_file(SHEAF_BOATS_FILE));
    const ModuleDefinition boats = *load_module_file(boats_file);
    CHECK(boats.build != 0);
    CHECK(boats.source == boats_file);
    CHECK(load_module_file(boats_file)->describe == boats.describe);

    // The loader would give such a file the linked build's symbols, so it must not count as one that can be reloaded.
    const std::string town_name = std::filesystem::path(SHEAF_TOWN_FILE).filename().string();
    CHECK(load_module_file(SHEAF_TOWN_FILE)->build == 0);
    CHECK(load_module_file(folder.write(town_name, read_file(SHEAF_TOWN_FILE)))->build == 0);
}

TEST_CASE("one source file may define several modules") {
    const Engine engine({.modules = {first_of_two_module(), second_of_two_module()}});
    CHECK(engine.modules().size() == 2);
}

TEST_CASE("a file that is no module of this SDK gets an error that names it") {
    const Folder folder;
    const auto cause = [](const std::string& file) {
        const std::string error = load_module_file(file).error();
        const std::string start = "cannot load the module " + file + ": ";
        return error.starts_with(start) ? error.substr(start.size()) : "no file in: " + error;
    };
    const std::string boats = read_file(SHEAF_BOATS_FILE);

    CHECK(cause(folder.path("libnone.so")) == "there is no such file");
    CHECK(cause(folder.path()) == "it is not a file");
    CHECK(cause(folder.write("libtext.so", std::string(200, 'x'))) == "it is not a shared library");
    CHECK(cause(folder.write("libhalf.so", boats.substr(0, boats.size() / 2))) == "it is cut short");
    CHECK(cause(SHEAF_CORE_FILE).starts_with("it is not a Sheaf module"));
    CHECK(cause(SHEAF_FOREIGN_SDK_FILE) ==
          "it was built for Sheaf SDK version 99.0.0, but this is " + std::string(version()) + "; rebuild it");
}

}  // namespace module_files
