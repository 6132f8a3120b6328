#include "read/layout_reader.hpp"

#include <sheaf/readers/record_reader.hpp>

namespace sheaf::trace {
namespace {

Layout read_layout(Value& json, std::string_view what, std::string& error) {
    detail::RecordReader in(json, what, error);
    Layout layout{in.natural("bits", UINT32_MAX), in.text("hex"), {}};
    std::uint64_t end = 0;
    bool is_contiguous = true;
    for (Value& item : in.list("spans")) {
        detail::RecordReader span(item, "a span", error);
        layout.spans.push_back({span.natural("offset"), span.need("bits").natural("bits", UINT32_MAX),
                                span.need("what").text("what"), span.guid("guid"), span.text("name")});
        is_contiguous = is_contiguous && layout.spans.back().offset == end;
        end += layout.spans.back().bits;
    }
    if (!error.empty()) return {};
    if (!layout.spans.empty() && (!is_contiguous || end != layout.bits)) {
        error = "the spans of " + std::string(what) + " do not cover its bits exactly";
    }
    const bool is_hex = layout.hex.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos;
    if (!layout.hex.empty() && (!is_hex || layout.hex.size() != (layout.bits + 7) / 8 * 2)) {
        error = "\"hex\" of " + std::string(what) + " must be two hexadecimal digits for each of its bytes";
    }
    return layout;
}

}  // namespace

void read_layouts(Value& json, Record& record, std::string& error) {
    record.wire = read_layout(json, "a bunch", error);
    detail::RecordReader in(json, "a bunch", error);
    if (!in.has("body")) return;
    Value body{in.record("body")};
    record.body = read_layout(body, "a body", error);
}

}  // namespace sheaf::trace
