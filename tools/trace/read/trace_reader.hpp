#pragma once

#include "read/input_file.hpp"
#include "read/record.hpp"
#include "terminal.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sheaf::trace {

/// Reads a trace one record at a time, and tells the terminal what is wrong with it. A damaged line is skipped.
class TraceReader {
public:
    static constexpr std::size_t max_line_bytes = std::size_t{64} << 20U;
    static constexpr std::size_t max_line_values = std::size_t{4} << 20U;

    TraceReader(const std::string& path, Terminal& terminal) : file_(path), terminal_(terminal) {}

    const std::string& name() const { return file_.name(); }
    /// Nothing at the end, or once the file is refused. Records of types from later versions are skipped.
    std::optional<Record> next();
    /// Call it last. `bad_input` if the file was refused or a line was damaged; a cut at the end is only a warning.
    ExitCode finish();

private:
    std::optional<Record> read_record(const FileLine& line);
    std::optional<Content> read_content(Value json, std::string& error);
    std::optional<Content> read_header(Value json, std::string& error);
    std::optional<Content> read_event(const std::string& type, Value json, std::string& error) const;
    void report_damage(std::string_view error);
    void refuse(std::string_view reason);

    InputFile file_;
    Terminal& terminal_;
    std::uint64_t line_number_ = 0;
    std::uint64_t damaged_lines_ = 0;
    std::uint32_t last_connection_ = 0;
    bool started_ = false;  ///< A record has shown that this is a trace.
    bool refused_ = false;
    bool met_unknown_type_ = false;
};

}  // namespace sheaf::trace
