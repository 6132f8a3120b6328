#include <sheaf/host/host_files.hpp>

#include <fmt/format.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace sheaf::detail {
namespace {

std::string describe_write_failure(std::string_view what, const std::string& file) {
    return fmt::format("cannot write the {} {}: {}", what, file, std::generic_category().message(errno));
}

void check_writable(std::string_view what, const std::string& file) {
    std::error_code ignored;
    // Opening and closing a pipe would give its reader end-of-file.
    if (file.empty() || std::filesystem::is_fifo(file, ignored)) return;
    const bool existed = std::filesystem::exists(std::filesystem::symlink_status(file, ignored));
    if (!std::ofstream(file, std::ios::app)) throw std::invalid_argument(describe_write_failure(what, file));
    if (!existed) std::filesystem::remove(file, ignored);
}

bool is_one_file(const std::string& first, const std::string& second) {
    std::error_code ignored;
    const auto resolve = [&](const std::string& file) {
        return std::filesystem::weakly_canonical(std::filesystem::absolute(file, ignored), ignored);
    };
    return !first.empty() && !second.empty() && !std::filesystem::is_other(first, ignored) &&
           (resolve(first) == resolve(second) || std::filesystem::equivalent(first, second, ignored));
}

}  // namespace

HostFiles::HostFiles(std::string trace_file, std::string dump_file, std::string_view trace_filter)
    : trace_file_(std::move(trace_file)), dump_file_(std::move(dump_file)) {
    const Result<TraceFilter> filter = TraceFilter::parse(trace_filter);
    if (!filter) throw std::invalid_argument(filter.error());
    filter_ = *filter;
    check_files(trace_file_);
}

void HostFiles::check_files(const std::string& trace_file) const {
    // This comes first, because closing a file drops the locks that this process has on it.
    for (const auto& [what, file] : protected_files_) {
        if (is_one_file(file, trace_file) || is_one_file(file, dump_file_))
            throw std::invalid_argument(
                fmt::format("the {} {} cannot also be the trace or the state dump", what, file));
    }
    check_writable("trace", trace_file);
    check_writable("state dump", dump_file_);
    if (is_one_file(trace_file, dump_file_)) {
        throw std::invalid_argument("the trace and the state dump cannot both go to " + dump_file_);
    }
}

void HostFiles::protect(std::string what, std::string file) {
    for (const auto& [other, other_file] : protected_files_) {
        if (is_one_file(other_file, file))
            throw std::invalid_argument(fmt::format("the {} {} cannot also be the {}", other, other_file, what));
    }
    protected_files_.emplace_back(std::move(what), std::move(file));
    check_files(trace_file_);
}

void HostFiles::open_trace(TraceWriter* given, const TraceHeader& header, const Log& log) {
    if (given != nullptr) {
        given->header() = header;
        trace_ = given;
    } else if (!trace_file_.empty()) {
        try {
            own_trace_ = std::make_unique<TraceWriter>(header, trace_file_, log);
        } catch (const std::runtime_error& error) {
            throw std::invalid_argument(error.what());
        }
        trace_ = own_trace_.get();
    }
    if (trace_ != nullptr) trace_->set_filter(filter_);
}

void HostFiles::open_trace(const std::string& file, const TraceHeader& header, const Log& log) {
    check_files(file);
    trace_file_ = file;
    open_trace(nullptr, header, log);
}

void HostFiles::check_further_trace(const std::string& file) const {
    if (own_trace_ && is_one_file(file, trace_file_))
        throw std::invalid_argument("the running trace goes to " + trace_file_ + " already");
    check_files(file);
}

void HostFiles::flush_trace() const {
    if (trace_ != nullptr) trace_->flush();
}

void HostFiles::close_trace() {
    trace_ = nullptr;
    own_trace_.reset();
}

Result<void> HostFiles::write_dump(FunctionRef<std::string()> dump) const {
    if (dump_file_.empty()) return {};
    const std::string text = dump();
    std::ofstream file(dump_file_, std::ios::binary);
    file << text;
    file.close();
    if (file) return {};
    return Error{describe_write_failure("state dump", dump_file_)};
}

}  // namespace sheaf::detail
