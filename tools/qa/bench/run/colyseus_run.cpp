#include "run/colyseus_run.hpp"

#include "run/child.hpp"
#include "run/transcript.hpp"
#include "system/checked.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <stdexcept>

namespace sheaf::bench {
namespace {

constexpr const char* node_folder = SHEAF_NODE_DIR;

/// A file in memory, so that none is left behind. Other processes can open it by its path.
class MemoryFile {
public:
    MemoryFile() = default;
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;
    ~MemoryFile() { close(descriptor_); }

    const std::string& path() const { return path_; }

private:
    int descriptor_ = qa::checked(memfd_create("sheaf-bench", MFD_CLOEXEC), "make a file in memory");
    std::string path_ = fmt::format("/proc/{}/fd/{}", getpid(), descriptor_);
};

}  // namespace

void install_colyseus() {
    run_child("--peers needs Node 18 or later, but the check for it",
              [] { qa::exec({"node", "--eval", "process.exit(parseInt(process.versions.node) >= 18 ? 0 : 1)"}); });
    const std::filesystem::path folder = node_folder;
    // npm writes this file as it installs.
    const std::filesystem::path installed = folder / "node_modules" / ".package-lock.json";
    if (exists(installed) && last_write_time(installed) >= last_write_time(folder / "package-lock.json")) return;
    std::cerr << fmt::format("Installing @colyseus/schema and ws in {}\n", node_folder);
    run_child("installing Colyseus", [&] {
        current_path(folder);
        qa::exec({"npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"});
    });
}

std::string run_colyseus(const Plan& plan, Progress progress) {
    const MemoryFile transcript;
    const MemoryFile figures;
    progress.show("writing the moves");
    // In a child, since a later server would inherit what this process has grown by.
    run_child("writing the moves", [&] {
        std::ofstream out(transcript.path(), std::ios::binary);
        write_transcript(plan, out);
        if (!out.flush()) throw std::runtime_error("out of memory");
    });
    run_child("Colyseus", [&] {
        qa::exec({"node", "--expose-gc", fmt::format("{}/colyseus_server.js", node_folder), transcript.path(),
                  figures.path(), progress.subject()});
    });
    std::ifstream in(figures.path());
    std::string line;
    if (!std::getline(in, line)) throw std::runtime_error("Colyseus gave no figures");
    return line;
}

}  // namespace sheaf::bench
