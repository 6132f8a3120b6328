#include "content_rig.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace content_rig {

Folder::Folder() {
    std::string pattern = (std::filesystem::temp_directory_path() / "sheaf-content-XXXXXX").string();
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
    path_ = pattern;
}

Folder::~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::string Folder::path(std::string_view relative) const {
    return (relative.empty() ? path_ : path_ / relative).string();
}

std::string Folder::write(std::string_view relative, std::string_view bytes) const {
    std::filesystem::create_directories((path_ / relative).parent_path());
    std::ofstream(path(relative), std::ios::binary) << bytes;
    return path(relative);
}

void Folder::feature(const std::string& name, const std::string& body) const {
    write("features/" + name + ".toml", "format = 1\n" + body);
}

Rig::Rig(NetMode mode)
    : engine({.net_mode = mode,
              .modules = {town_module()},
              .content_dirs = {folder.path()},
              .log_sink = [this](LogLevel level, std::string_view line) {
                  if (level >= LogLevel::warning) warnings.emplace_back(line);
              }}) {}

Result<LevelDescription> Rig::read(std::string_view bytes) const {
    return load_level(engine, folder.write("test.toml", bytes));
}

std::string Rig::error_in(std::string_view bytes) const {
    const Result<LevelDescription> level = read(bytes);
    if (level) return "accepted";
    const std::string file = folder.path("test.toml") + ":";
    return level.error().starts_with(file) ? level.error().substr(file.size()) : "no file in: " + level.error();
}

std::string add_component(const std::string& actor, const std::string& component, const std::string& more) {
    return "[[action]]\nclass = 'AddComponent'\nactor = '" + actor + "'\ncomponent = '" + component + "'\n" + more +
           "\n";
}

std::string announce(const std::string& text, const std::string& more) {
    return "[[action]]\nclass = 'Announce'\ntext = '" + text + "'\n" + more + "\n";
}

std::string read_file(const std::string& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
}

}  // namespace content_rig
