#include "html/page_file.hpp"

#include "html/page_text.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

namespace sheaf::trace {

PageFile::PageFile(const std::string& path) : stream_(nullptr, std::fclose) {
    std::error_code failure;
    path_ = std::filesystem::weakly_canonical(path, failure);
    if (failure) {
        error_ = failure.message();
        return;
    }
    if (std::filesystem::exists(path_, failure) && !std::filesystem::is_regular_file(path_, failure)) {
        error_ = "it is not a regular file";
        return;
    }
    const std::string draft = fmt::format("{}.{:08x}.part", path_.string(), std::random_device()());
    stream_.reset(std::fopen(draft.c_str(), "wb"));
    if (!stream_) {
        error_ = std::generic_category().message(errno);
        return;
    }
    draft_ = draft;
    write(empty_page());
}

PageFile::~PageFile() {
    stream_.reset();
    std::error_code ignored;
    if (!draft_.empty()) std::filesystem::remove(draft_, ignored);
}

void PageFile::begin_trace() {
    end_trace();
    write("<script type=\"application/jsonl\">\n");
    is_in_trace_ = true;
}

void PageFile::add(Value record) {
    write(page_line(std::move(record)));
}

void PageFile::end_trace() {
    if (std::exchange(is_in_trace_, false)) write("</script>\n");
}

void PageFile::finish() {
    end_trace();
    if (!error_.empty()) return;
    std::error_code failure;
    if (std::fclose(stream_.release()) != 0) failure.assign(errno, std::generic_category());
    if (!failure) std::filesystem::rename(draft_, path_, failure);
    if (failure) {
        error_ = failure.message();
    } else {
        draft_.clear();
    }
}

void PageFile::write(std::string_view text) {
    if (!error_.empty()) return;
    bytes_ += text.size();
    if (std::fwrite(text.data(), 1, text.size(), stream_.get()) != text.size()) {
        error_ = std::generic_category().message(errno);
    }
}

}  // namespace sheaf::trace
