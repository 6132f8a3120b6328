#include <sheaf/net/link_spec.hpp>

#include "transport/link_limits.hpp"

#include <algorithm>
#include <charconv>
#include <set>

namespace sheaf {
namespace {

std::string_view without_spaces(std::string_view text) {
    while (text.starts_with(' ')) text.remove_prefix(1);
    while (text.ends_with(' ')) text.remove_suffix(1);
    return text;
}

/// Quotes text so that an error stays one short line.
std::string quoted_setting(std::string_view text) {
    std::string shown(text.substr(0, 40));
    std::ranges::replace_if(shown, [](unsigned char letter) { return letter < ' '; }, '?');
    return "'" + shown + (text.size() > shown.size() ? "...'" : "'");
}

/// The number in `text`, divided by `scale`, if `unit` follows it. Zero needs no unit.
std::optional<double> read_quantity(std::string_view text, std::string_view unit, double scale) {
    double number = 0;
    const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (status != std::errc{}) return std::nullopt;
    const std::string_view rest = text.substr(end - text.data());
    if (rest == unit || (rest.empty() && number == 0)) return number / scale;
    return std::nullopt;
}

/// Gives what is wrong with the setting, or nothing.
std::string_view apply_link_setting(LinkSpec& spec, std::string_view name, std::string_view value) {
    if (name == "loss" || name == "dup") {
        const std::optional<double> chance = read_quantity(value, "%", 100);
        if (!chance || !detail::is_link_chance(*chance)) return "needs a percentage from 0% to 100%";
        (name == "loss" ? spec.loss : spec.duplicate) = *chance;
        return {};
    }
    if (name == "delay" || name == "jitter") {
        std::optional<double> seconds = read_quantity(value, "ms", 1000);
        if (!seconds) seconds = read_quantity(value, "s", 1);
        if (!seconds || !detail::is_link_delay(detail::NetTime{*seconds})) return "needs a time from 0ms to 10s";
        (name == "delay" ? spec.delay : spec.jitter) = detail::NetTime{*seconds};
        return {};
    }
    return "is not one of loss, dup, delay and jitter";
}

}  // namespace

std::optional<LinkSpec> parse_link_spec(std::string_view text, std::string& error) {
    LinkSpec spec;
    if (without_spaces(text).empty()) return spec;

    std::set<std::string_view> seen;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find(',', start), text.size());
        const std::string_view setting = without_spaces(text.substr(start, end - start));
        start = end + 1;

        const std::size_t equals = setting.find('=');
        const std::string_view name = without_spaces(setting.substr(0, equals));
        std::string_view problem;
        if (equals == std::string_view::npos) {
            problem = "must be NAME=VALUE, as in loss=10%";
        } else if (!seen.insert(name).second) {
            problem = "repeats an earlier one";
        } else {
            problem = apply_link_setting(spec, name, without_spaces(setting.substr(equals + 1)));
        }
        if (!problem.empty()) {
            error = "link setting " + quoted_setting(setting) + " " + std::string(problem);
            return std::nullopt;
        }
    }
    return spec;
}

}  // namespace sheaf
