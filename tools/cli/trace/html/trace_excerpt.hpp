#pragma once

#include "html/graph_edit.hpp"
#include "html/graph_history.hpp"
#include "html/page_text.hpp"
#include "read/filter.hpp"
#include "read/guid_names.hpp"
#include "read/record.hpp"
#include "stats/ledger.hpp"

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace sheaf::trace {

/// Writes what the page needs of one trace: the traffic in a range of ticks, the graph as it stood before the range,
/// and the graph's edits within it.
class TraceExcerpt {
public:
    /// `name` is the trace's file, as the page shows it.
    TraceExcerpt(const std::string& name, TickRange ticks, PageSink page);
    TraceExcerpt(const TraceExcerpt&) = delete;
    TraceExcerpt& operator=(const TraceExcerpt&) = delete;
    ~TraceExcerpt() = default;

    /// It needs the record's JSON, which it takes out, and its layouts.
    void take(Record& record);
    void finish();

    /// The newest so far.
    std::uint64_t tick() const { return tick_; }
    /// Whether the rest of the trace can no longer concern the range.
    bool is_complete() const;
    bool has_records() const { return has_records_; }

private:
    bool is_wanted(const Event& event) const;
    bool is_in_range(std::uint64_t tick) const { return tick >= ticks_.first && tick <= ticks_.last; }
    void take_edit(GraphEdit edit);
    void write_earlier_graph();
    void write_names(const Bunch& bunch);
    void attach_charges(const Bunch& bunch, Record& record);
    /// Each charge as two numbers: its purpose, which is written before its first use, and its bits.
    Value::List numbered(const std::vector<Charge>& charges);

    TickRange ticks_;
    PageSink page_;
    GuidNames names_;
    GraphHistory history_;
    GraphState earlier_graph_;
    std::set<NetGuid> named_;
    std::map<Purpose, std::uint64_t> purposes_;
    std::uint64_t tick_ = 0;
    bool is_client_ = false;
    bool has_records_ = false;
};

}  // namespace sheaf::trace
