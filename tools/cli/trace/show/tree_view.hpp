#pragma once

#include "read/guid_names.hpp"
#include "read/record.hpp"
#include "show/outline.hpp"
#include "terminal.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace sheaf::trace {

/// Prints records for people to read: a bunch as a tree, an event as a line.
class TreeView {
public:
    TreeView(Terminal& terminal, const GuidNames& names, std::size_t max_value_bytes)
        : terminal_(terminal), names_(names), max_value_bytes_(max_value_bytes) {}

    void print(std::string_view file, const Header& header);
    void print(const Bunch& bunch);
    void print(const Event& event);

private:
    /// A record of another type than `event`.
    void print_refusal(const Event& refusal);
    void print_note(const Event& note);
    std::string note_details(const Event& note) const;
    std::string headline(const Bunch& bunch) const;
    void add_exports(Outline& outline, const Bunch& bunch) const;
    void add_spawn(Outline& outline, const Bunch& bunch) const;
    void add_blocks(Outline& outline, const Bunch& bunch) const;
    std::string block_line(const Bunch& bunch, const Block& block, NetGuid parent) const;
    std::string call_line(const detail::TracedCall& call) const;
    void add_values(Outline& outline, Outline::Node parent, const Value::Record& values) const;

    /// The GUID and what is known of its path.
    std::string place(std::uint32_t connection, NetGuid guid, NetGuid within = {}) const;
    /// The same, and its class where the path does not show it.
    std::string object(std::uint32_t connection, NetGuid guid, NetGuid within = {}) const;
    std::string tick(std::uint64_t number) const;
    std::string faint(std::string_view text) const { return terminal_.tinted(Tint::faint, text); }

    Terminal& terminal_;
    const GuidNames& names_;
    std::size_t max_value_bytes_;
};

}  // namespace sheaf::trace
