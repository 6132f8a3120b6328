#include "content/nearest_name.hpp"

#include <algorithm>
#include <numeric>

namespace sheaf::detail {
namespace {

/// The name in lower case, truncated to bound the cost of `edit_distance`.
std::string folded(std::string_view name) {
    std::string result(name.substr(0, 64));
    for (char& c : result) {
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return result;
}

/// The Damerau-Levenshtein distance: the fewest insertions, deletions, substitutions and adjacent swaps.
std::size_t edit_distance(const std::string& a, const std::string& b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    std::vector<std::size_t> above = row;
    std::vector<std::size_t> two_above = row;
    for (std::size_t i = 1; i <= a.size(); ++i) {
        two_above.swap(above);
        above.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
            if (swapped) row[j] = std::min(row[j], two_above[j - 2] + 1);
        }
    }
    return row.back();
}

}  // namespace

bool is_near_miss(std::string_view typed, std::string_view valid) {
    return edit_distance(folded(typed), folded(valid)) <= (valid.size() < 12 ? 1 : 2);
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& valid) {
    const std::string wanted = folded(typed);
    const std::string* nearest = nullptr;
    std::size_t least = 0;
    for (const std::string& name : valid) {
        const std::size_t distance = edit_distance(wanted, folded(name));
        if (nearest != nullptr && distance >= least) continue;
        nearest = &name;
        least = distance;
    }
    if (nearest == nullptr) return {};
    const bool is_close = 2 * least <= std::max(wanted.size(), nearest->size());
    return is_close ? "; did you mean " + *nearest + "?" : "; the nearest valid name is " + *nearest;
}

}  // namespace sheaf::detail
