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

struct ReadOptions {
    bool keeps_json = true;  ///< Without it, reading is faster and `Record::json` is empty.
    bool reads_layouts = false;
    bool one_match = false;  ///< Stop, with a warning, at a second header.
    bool follows = false;    ///< At the end of the file, wait for more until nothing reads the output.
};

/// Reads a trace one record at a time, and tells the terminal what is wrong with it. A damaged line is skipped.
class TraceReader {
public:
    static constexpr std::size_t max_line_bytes = std::size_t{64} << 20U;
    static constexpr std::size_t max_line_values = std::size_t{4} << 20U;

    TraceReader(const TraceSource& trace, Terminal& terminal, ReadOptions options = {});

    const std::string& name() const { return file_.name(); }
    /// Nothing at the end, or once the file is refused. Records of types from later versions are skipped.
    std::optional<Record> next();
    /// Call it last. `bad_input` if the file was refused or a line was damaged; a cut at the end is only a warning.
    ExitCode finish();

    std::uint64_t line_number() const { return line_number_; }
    bool is_refused() const { return refused_; }
    /// Whether it has every record from the start of the match to here, as far as it can tell.
    bool is_whole() const { return is_whole_; }

private:
    std::optional<Record> read_record(const FileLine& line);
    std::optional<Content> read_content(Value json, Record& record, std::string& error);
    std::optional<Content> read_header(Value json, std::string& error);
    std::optional<Content> read_event(const std::string& type, Value json, std::string& error);
    void report_damage(std::string_view error);
    void refuse(std::string_view reason);

    InputFile file_;
    Terminal& terminal_;
    ReadOptions options_;
    std::uint64_t line_number_ = 0;
    std::uint64_t damaged_lines_ = 0;
    std::uint32_t last_connection_ = 0;
    bool started_ = false;  ///< A record has shown that this is a trace.
    bool refused_ = false;
    bool is_whole_ = false;
    bool is_server_ = false;
    bool has_stopped_ = false;
    bool warned_of_cut_ = false;
    bool warned_of_gap_ = false;
    bool met_unknown_type_ = false;
};

}  // namespace sheaf::trace
