#pragma once

#include <sheaf/core/detail/property.hpp>
#include <sheaf/core/export.hpp>

#include <cstddef>

namespace sheaf::detail {

/// Follows a value as it is written or read, and says which of its numbers have an `InnerFormat`.
class SHEAF_CORE_API FormatScope {
public:
    explicit FormatScope(InnerFormats formats) : formats_(formats) {
        if (!formats.empty() && formats.front().member == nullptr) format_ = &formats.front();
    }

    /// Pass on each call of `ValueWriter::enter` and `leave`, or of the reader's.
    void enter(const ValuePart& part) {
        ++depth_;
        if (!formats_.empty()) choose_format(part);
    }
    void leave() {
        if (depth_-- == chosen_at_) end_choice();
    }

    /// Null outside the parts that have one.
    const InnerFormat* format() const { return format_; }
    /// The quantiser for the number that comes next, or null. It takes integers as 64 bits wide.
    const Quantiser* next_number() {
        return format_ != nullptr ? format_->components[numbers_++ % format_->components.size()].get() : nullptr;
    }

private:
    void choose_format(const ValuePart& part);
    void end_choice();

    InnerFormats formats_;
    const InnerFormat* format_ = nullptr;
    std::size_t depth_ = 0;
    /// The depth of the part that decides `format_`, or zero if the value as a whole does.
    std::size_t chosen_at_ = 0;
    std::size_t numbers_ = 0;
};

}  // namespace sheaf::detail
