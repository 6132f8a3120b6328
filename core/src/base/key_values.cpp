#include "content/file_node.hpp"

#include <sheaf/core/base/key_values.hpp>

#include <fmt/format.h>

namespace sheaf {

Result<void> check_key_values(const KeyValues& entries, const std::string& noun) {
    if (entries.size() > max_key_values)
        return Error{fmt::format("there are {} {}s, and the limit is {}", entries.size(), noun, max_key_values)};
    std::size_t total = 0;
    for (const auto& [key, value] : entries) {
        if (key.empty() || key.size() > max_key_bytes) {
            return Error{fmt::format("{} cannot name a {}, whose key has 1 to {} bytes", detail::excerpt(key), noun,
                                     max_key_bytes)};
        }
        if (value.size() > max_value_bytes) {
            return Error{fmt::format("the {} {} has {} bytes, and the limit is {}", noun, detail::excerpt(key),
                                     value.size(), max_value_bytes)};
        }
        total += key.size() + value.size();
    }
    if (total <= max_key_value_bytes) return {};
    return Error{fmt::format("the {}s have {} bytes in all, and the limit is {}", noun, total, max_key_value_bytes)};
}

}  // namespace sheaf
