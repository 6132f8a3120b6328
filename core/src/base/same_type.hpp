#pragma once

#include <string_view>
#include <typeinfo>

namespace sheaf::detail {

/// `left == right`, also if the two come from different libraries. libc++ compares addresses, which differ for a type
/// that a library does not export.
inline bool is_same_type(const std::type_info& left, const std::type_info& right) {
#ifdef _LIBCPP_VERSION
    // Types of one name in two unnamed namespaces are not the same.
    const std::string_view name = left.name();
    if (name == right.name() && name.find("_GLOBAL__N") == std::string_view::npos) return true;
#endif
    return left == right;
}

}  // namespace sheaf::detail
