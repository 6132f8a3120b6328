#pragma once

#include <sheaf/core/base/net_guid.hpp>
#include <sheaf/core/base/value.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace sheaf::detail::report {

inline Value natural(std::uint64_t number) {
    return {number};
}

inline Value guid(NetGuid guid) {
    return {guid.value};
}

inline Value text(std::string_view text) {
    return {std::string(text)};
}

}  // namespace sheaf::detail::report
