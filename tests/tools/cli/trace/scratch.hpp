#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace trace_tests {

struct Outcome {
    int exit_code = 0;
    std::string out;
    std::string err;
};

/// A temporary folder in which to run `sheaf-trace`.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    std::string path(std::string_view name) const { return folder_ / name; }
    void write(std::string_view name, std::string_view content) const;
    std::string read(std::string_view name) const;
    /// `arguments` may go on with a pipe; then the exit code is the last that is not zero.
    Outcome run(const std::string& arguments) const;
    /// Writes the file `t` and shows it.
    Outcome show(std::string_view trace, const std::string& options = {}) const;

private:
    std::filesystem::path folder_;
};

std::size_t count_of(std::string_view text, std::string_view part);
/// `text` with each `from` replaced. Throws if there is none, so that a test cannot miss its target.
std::string replaced(std::string text, std::string_view from, std::string_view to);

}  // namespace trace_tests
