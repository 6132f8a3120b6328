#pragma once

#include "read/record.hpp"

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace sheaf::trace {

struct Cost {
    std::uint64_t sent_bits = 0;
    std::uint64_t received_bits = 0;
    std::uint64_t count = 0;

    std::uint64_t bits() const { return sent_bits + received_bits; }
    void add(bool sent, std::uint64_t amount) { (sent ? sent_bits : received_bits) += amount; }
    Cost& operator+=(const Cost& other);
};

/// What bits were spent on.
struct Purpose {
    /// `framing` is an object's block header or spawn data. `overhead` belongs to no class.
    enum class Kind : std::uint8_t { property, rpc, framing, overhead };

    Kind kind = Kind::overhead;
    std::string class_name;
    std::string name;

    auto operator<=>(const Purpose&) const = default;
};

struct Charge {
    Purpose purpose;
    std::uint64_t bits = 0;
};

/// What one bunch record's bits were spent on. `stats` and the inspector both add these up.
struct BunchCharges {
    std::vector<Charge> wire;  ///< All its bits but `part_bits`.
    /// A piece of a split bunch or call, whose purpose only a later record's `body` tells.
    std::uint64_t part_bits = 0;
    /// The purposes of `body_bits` bits of the parts that this record completes.
    std::vector<Charge> body;
    std::uint64_t body_bits = 0;
};

/// It needs the record's layouts.
BunchCharges itemise(const Bunch& bunch, const Record& record);

struct ConnectionCost {
    std::string player;
    Cost packets;  ///< From packet records alone.
    Cost spent;    ///< What the purposes were charged.
    std::uint64_t packets_sent = 0;
    std::uint64_t packets_lost = 0;
};

/// Charges each bit of each packet to exactly one purpose.
class Ledger {
public:
    /// It needs the record's layouts.
    void add(const Record& record);
    /// Call it last. Charges what the bunches did not account for.
    void close();

    const std::map<Purpose, Cost>& purposes() const { return purposes_; }
    const std::map<std::uint32_t, ConnectionCost>& connections() const { return connections_; }

private:
    void add_bunch(const Bunch& bunch, const Record& record);
    void add_packet(const Event& packet);
    void charge(Purpose purpose, std::uint32_t connection, bool sent, std::uint64_t bits);
    ConnectionCost& account(std::uint32_t connection);

    std::map<Purpose, Cost> purposes_;
    std::map<std::uint32_t, ConnectionCost> connections_;
    /// By connection, direction and channel: the bits of parts that no whole bunch has explained yet.
    std::map<std::tuple<std::uint32_t, bool, std::uint32_t>, std::uint64_t> loose_parts_;
};

}  // namespace sheaf::trace
