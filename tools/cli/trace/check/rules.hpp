#pragma once

#include "read/deliveries.hpp"
#include "read/record.hpp"

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace sheaf::trace {

enum class Rule : std::uint8_t { parity, export_before_use, outers_first, actor_is_outer };

inline constexpr std::array<std::string_view, 4> rule_names{"parity", "export before use", "outers first",
                                                            "bActorIsOuter"};

struct Breach {
    Rule rule = Rule::parity;
    NetGuid guid;
    std::string reason;  ///< What follows the object's name in a sentence. It holds no text from the trace.
};

/// Checks a trace's records, in order, against the protocol's rules.
class RuleChecker {
public:
    struct Tally {
        std::uint64_t checked = 0;
        std::uint64_t breaches = 0;
        std::uint64_t unknown = 0;  ///< Cases that only records missing from the trace could decide.
    };

    /// `is_whole` is whether the trace has left nothing out so far. The record must have its JSON.
    std::vector<Breach> check(const Record& record, bool is_whole);
    const Tally& tally(Rule rule) const { return tallies_.at(static_cast<std::size_t>(rule)); }

private:
    /// What a bunch on one connection may rely on.
    struct Knowledge {
        std::set<NetGuid> held;  ///< Acked, or on a client received.
        std::set<NetGuid> sent;
        std::set<NetGuid> in_packet;
        std::uint64_t packet = 0;
        Deliveries deliveries;
    };

    void take(const Event& event);
    void check_exports(const Bunch& bunch, Knowledge& known);
    void check_open(const Bunch& bunch, const Knowledge& known);
    void check_blocks(const Bunch& bunch, const Knowledge& known);
    void check_outer_bit(const Bunch& bunch, const Block& block, const Value& json, bool may_have_passed);
    /// The outer that the block should have named. `may_have_passed` allows one that the object had for less than a
    /// tick.
    NetGuid real_outer(const Bunch& bunch, const Block& block, bool may_have_passed);
    void check_exported(NetGuid guid, std::string_view use, const Knowledge& known);
    void check_held(Rule rule, NetGuid subject, NetGuid needed, const std::string& claim, const Knowledge& known);
    void expect(Rule rule, bool holds, NetGuid guid, std::string_view reason);

    std::map<std::uint32_t, Knowledge> connections_;
    std::map<NetGuid, std::vector<NetGuid>>
        outers_;  ///< All that the authority has described for an object, oldest first.
    /// By object, actor and subobject number, of which a move changes one: the outer with which it was first sent.
    std::map<std::tuple<NetGuid, NetGuid, std::uint64_t>, NetGuid> first_outers_;
    std::array<Tally, rule_names.size()> tallies_;
    std::vector<Breach> breaches_;
    bool is_whole_ = true;
};

}  // namespace sheaf::trace
