#include "html/page_feed.hpp"

#include "read/trace_reader.hpp"
#include "terminal.hpp"

#include <optional>
#include <utility>

namespace sheaf::trace {

PageFeed::PageFeed(std::string name) : name_(std::move(name)), excerpt_(name_, {}, sink()), ends_(TickRange{}) {}

PageSink PageFeed::sink() {
    return [this](Value record) { data_ += page_line(std::move(record)); };
}

Result<std::string> PageFeed::take(std::string_view records) {
    const bool is_first = header_.empty();
    const std::string continued = is_first ? std::string() : header_ + std::string(records);
    std::string complaints;
    Terminal terminal = Terminal::recording(complaints);
    TraceReader reader(TraceText{is_first ? records : continued, name_}, terminal,
                       {.reads_layouts = true, .one_match = true});
    while (std::optional<Record> record = reader.next()) {
        if (std::holds_alternative<Header>(record->content)) {
            if (!is_first) continue;
            header_ = page_line(record->json);
        }
        excerpt_.take(*record);
        ends_.take(std::move(*record));
    }
    if (reader.is_refused()) return Error{complaints.substr(0, complaints.find('\n'))};

    excerpt_.finish();
    ends_.write_repairs({}, sink());
    ends_.forget_settled();
    return std::exchange(data_, {});
}

Result<std::string> page_data(std::string_view trace, std::string name) {
    return PageFeed(std::move(name)).take(trace);
}

}  // namespace sheaf::trace
