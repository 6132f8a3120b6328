#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace sheaf::program {

struct HttpRequest {
    std::string path;
    std::string query;  ///< Without its `?`, and still encoded.
    /// By lower-case name. The values of a repeated header are joined with commas.
    std::map<std::string, std::string, std::less<>> headers;

    [[nodiscard]] std::optional<std::string> header(std::string_view name) const;
    /// The first value of that name in the query, decoded.
    [[nodiscard]] std::optional<std::string> parameter(std::string_view name) const;
};

}  // namespace sheaf::program
