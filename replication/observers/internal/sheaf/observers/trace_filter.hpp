#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/observers/export.hpp>
#include <sheaf/observers/trace_record.hpp>

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail {

/// Chooses the records that a trace keeps. It learns which GUIDs and connections it means from the records it sees.
class SHEAF_OBSERVERS_API TraceFilter {
public:
    /// Reads terms such as `conn=ada,class=Pickup,actor=Door`. No terms keep everything.
    static Result<TraceFilter> parse(std::string_view text);

    const std::string& text() const { return text_; }
    bool keeps_connection(std::uint64_t connection) const;
    bool keeps(const TracedBunch& bunch);
    /// For a record of any other type.
    bool keeps(std::string_view type, const Value::Record& fields);

private:
    using Names = std::set<std::string, std::less<>>;

    bool keeps_object(std::uint64_t guid) const;
    bool names_actor(std::uint64_t guid, std::string_view path) const;

    std::string text_;
    Names connections_;
    Names classes_;
    Names actors_;
    std::set<std::uint64_t> chosen_connections_;
    std::set<std::uint64_t> chosen_guids_;
};

}  // namespace sheaf::detail
