#include <sheaf/net/link_spec.hpp>
#include <sheaf/os/os.hpp>

#include "transport/link_limits.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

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
    const std::optional<double> number = os::take_real(text);
    if (number && (text == unit || (text.empty() && number == 0))) return *number / scale;
    return std::nullopt;
}

/// The bytes a second in one of `unit`. A lower-case "b" is a bit only in "bps": "kb/s" is written for both.
std::optional<double> rate_unit(std::string_view unit) {
    using Factor = std::pair<std::string_view, double>;
    static constexpr std::array<Factor, 10> prefixes{{{"", 1},
                                                      {"k", 1e3},
                                                      {"K", 1e3},
                                                      {"m", 1e6},
                                                      {"M", 1e6},
                                                      {"g", 1e9},
                                                      {"G", 1e9},
                                                      {"Ki", 0x1p10},
                                                      {"Mi", 0x1p20},
                                                      {"Gi", 0x1p30}}};
    static constexpr std::array<Factor, 8> bases{
        {{"", 1}, {"B", 1}, {"Bps", 1}, {"byte", 1}, {"bytes", 1}, {"bit", 0.125}, {"bits", 0.125}, {"bps", 0.125}}};
    if (unit.ends_with("/s")) unit.remove_suffix(2);
    for (const auto& [prefix, multiple] : prefixes) {
        for (const auto& [base, bytes] : bases) {
            if (unit.starts_with(prefix) && unit.substr(prefix.size()) == base) return multiple * bytes;
        }
    }
    return std::nullopt;
}

std::optional<double> read_rate(std::string_view text) {
    const std::optional<double> number = os::take_real(text);
    const std::optional<double> unit = rate_unit(without_spaces(text));
    return number && unit ? std::optional(*number * *unit) : std::nullopt;
}

/// Returns what is wrong with the setting, if anything.
std::optional<std::string_view> apply_link_setting(LinkSpec& spec, std::string_view name, std::string_view value) {
    if (name == "loss" || name == "dup") {
        const std::optional<double> chance = read_quantity(value, "%", 100);
        if (!chance || !detail::is_link_chance(*chance)) return "needs a percentage from 0% to 100%";
        (name == "loss" ? spec.loss : spec.duplicate) = *chance;
        return std::nullopt;
    }
    if (name == "delay" || name == "jitter" || name == "queue") {
        std::optional<double> seconds = read_quantity(value, "ms", 1000);
        if (!seconds) seconds = read_quantity(value, "s", 1);
        if (!seconds || !detail::is_link_delay(detail::NetTime{*seconds})) return "needs a time from 0ms to 10s";
        (name == "delay" ? spec.delay : name == "jitter" ? spec.jitter : spec.queue) = detail::NetTime{*seconds};
        return std::nullopt;
    }
    if (name == "rate") {
        const std::optional<double> rate = read_rate(value);
        if (!rate) return "needs bytes or bits a second, as in 30kB/s or 256kbit/s";
        if (!detail::is_link_rate(*rate)) return "needs a rate from 100B/s to 1000GB/s, or 0 for no limit";
        spec.rate = *rate;
        return std::nullopt;
    }
    return "is not one of loss, dup, delay, jitter, rate and queue";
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
        std::optional<std::string_view> problem;
        if (equals == std::string_view::npos) {
            problem = "must be NAME=VALUE, as in loss=10%";
        } else if (!seen.insert(name).second) {
            problem = "repeats an earlier one";
        } else {
            problem = apply_link_setting(spec, name, without_spaces(setting.substr(equals + 1)));
        }
        if (problem) {
            error = "link setting " + quoted_setting(setting) + " " + std::string(*problem);
            return std::nullopt;
        }
    }
    if (seen.contains("queue") && !seen.contains("rate")) {
        error = "link setting 'queue' needs a rate to wait for, as in rate=30kB/s,queue=200ms";
        return std::nullopt;
    }
    return spec;
}

}  // namespace sheaf
