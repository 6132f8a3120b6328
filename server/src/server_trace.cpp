#include "server_host.hpp"

#include <stdexcept>

namespace sheaf::detail {

void ServerHost::start_trace(const std::string& file) {
    if (files_.trace() != nullptr) throw std::invalid_argument("this match has a trace already");
    files_.open_trace(file, {.tick_rate = options_.tick_rate, .protocol = protocol_version, .began_at = tick_number_},
                      engine_.log());
    switch_trace(true);
}

void ServerHost::switch_trace(bool is_on) {
    TraceWriter* trace = files_.trace();
    if (trace == nullptr) throw std::invalid_argument("this match has no trace; start one with: trace to FILE");
    is_tracing_ = is_on;
    trace->note_switch(tick_number_, is_on);
    authority_->set_tick(tick_number_);
    authority_->set_trace(is_on ? trace : nullptr);
}

void ServerHost::flush_trace() {
    files_.flush_trace();
    if (files_.trace() == nullptr || !files_.trace()->has_stopped()) return;
    authority_->set_trace(nullptr);
    files_.close_trace();
}

void ServerHost::filter_trace(std::string_view terms) {
    const Result<TraceFilter> filter = TraceFilter::parse(terms);
    if (!filter) throw std::invalid_argument(filter.error());
    files_.set_trace_filter(*filter);
    if (files_.trace() != nullptr && is_tracing_) switch_trace(true);
}

}  // namespace sheaf::detail
