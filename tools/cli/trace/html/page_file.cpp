#include "html/page_file.hpp"

#include <sheaf/observers/json.hpp>

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

namespace sheaf::trace {
namespace {

constexpr auto page_start = std::to_array<const char*>({
#include "page_start.inc"
});

/// JavaScript would round whole numbers past 2^53, so they go as text.
void quote_wide_numbers(Value& value) {
    constexpr std::int64_t exact = std::int64_t{1} << 53U;
    if (const auto* natural = value.as<std::uint64_t>()) {
        if (std::cmp_greater(*natural, exact)) value.data = std::to_string(*natural);
    } else if (const auto* integer = value.as<std::int64_t>()) {
        if (*integer < -exact) value.data = std::to_string(*integer);
    } else if (auto* list = std::get_if<Value::List>(&value.data)) {
        for (Value& element : *list) quote_wide_numbers(element);
    } else if (auto* record = std::get_if<Value::Record>(&value.data)) {
        for (Value::Field& field : *record) quote_wide_numbers(field.value);
    }
}

}  // namespace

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
    for (const char* piece : page_start) write(piece);
}

PageFile::~PageFile() {
    stream_.reset();
    std::error_code ignored;
    if (!draft_.empty()) std::filesystem::remove(draft_, ignored);
}

void PageFile::begin_trace(const std::string& name) {
    write("<script type=\"application/jsonl\">\n");
    add({Value::Record{{"type", {std::string("file")}}, {"name", {name}}}});
}

void PageFile::add(Value record) {
    quote_wide_numbers(record);
    const std::string json = detail::to_json(record);
    // Without a `<`, no string can end the element or open a comment in it.
    std::string_view rest = json;
    for (std::size_t at = rest.find('<'); at != std::string_view::npos; at = rest.find('<')) {
        write(rest.substr(0, at));
        write("\\u003c");
        rest.remove_prefix(at + 1);
    }
    write(rest);
    write("\n");
}

void PageFile::end_trace() {
    write("</script>\n");
}

void PageFile::finish() {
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
