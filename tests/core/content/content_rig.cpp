#include "content_rig.hpp"

#include <fstream>
#include <sstream>

namespace content_rig {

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
