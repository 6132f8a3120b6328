#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::fuzz {

using Inputs = std::vector<std::string>;

/// What a target's inputs are made of, and so which mutations suit them.
enum class Syntax : std::uint8_t { bits, json, toml };

/// One of Sheaf's readers, with all that it needs around it.
struct Target {
    std::string_view name;
    Syntax syntax = Syntax::bits;
    /// Returns whether the reader accepted the input. Whatever it throws is a finding.
    bool (*run)(std::string_view input) = nullptr;
    /// Inputs that `run` accepts. They are made from real sessions, so they follow any change of format.
    Inputs (*seeds)() = nullptr;
};

const std::vector<Target>& all_targets();
/// Null if there is none of that name.
const Target* find_target(std::string_view name);

Target archive_target();
Target level_target();
Target feature_target();
Target trace_target();
Target replay_target();
Target save_target();
Target access_target();
Target resume_target();
Target client_packets_target();
Target client_handshake_target();
Target server_packets_target();
Target server_handshake_target();

/// Throws `std::logic_error` with `finding` unless the condition holds.
void require(bool condition, std::string_view finding);
/// Requires that `text` could not steer a terminal. It may have several lines.
void require_plain_text(std::string_view text);

inline std::span<const std::uint8_t> bytes_of(std::string_view text) {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

inline std::string text_of(std::span<const std::uint8_t> bytes) {
    return {bytes.begin(), bytes.end()};
}

}  // namespace sheaf::fuzz
