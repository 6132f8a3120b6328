#include "wording.hpp"

#include <sheaf/observers/json.hpp>

#include <fmt/format.h>

namespace sheaf::trace {

std::string with_commas(std::uint64_t number) {
    return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string amount(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : noun.ends_with("ch") ? "es" : "s");
}

std::string guid_label(const Terminal& terminal, NetGuid guid, std::string_view path) {
    const std::string number = terminal.tinted(Tint::cyan, fmt::format("#{}", guid.value));
    return path.empty() ? number : number + " " + detail::json_escaped(path);
}

}  // namespace sheaf::trace
