#include "scratch.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace trace_tests {

Scratch::Scratch() {
    std::string pattern = std::filesystem::temp_directory_path() / "sheaf-trace-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
    folder_ = pattern;
}

Scratch::~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
}

void Scratch::write(std::string_view name, std::string_view content) const {
    std::ofstream(path(name), std::ios::binary) << content;
}

std::string Scratch::read(std::string_view name) const {
    std::ostringstream content;
    content << std::ifstream(path(name), std::ios::binary).rdbuf();
    return content.str();
}

Outcome Scratch::run(const std::string& arguments) const {
    write("run.sh", "set -o pipefail; '" SHEAF_TRACE_PROGRAM "' " + arguments);
    const int status = std::system(("cd '" + folder_.string() + "' && bash run.sh </dev/null >out 2>err").c_str());
    return {WEXITSTATUS(status), read("out"), read("err")};
}

Outcome Scratch::show(std::string_view trace, const std::string& options) const {
    write("t", trace);
    return run("show t " + options);
}

std::size_t count_of(std::string_view text, std::string_view part) {
    std::size_t count = 0;
    for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
    return count;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    if (text.find(from) == std::string::npos) throw std::logic_error("the text has no " + std::string(from));
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

}  // namespace trace_tests
