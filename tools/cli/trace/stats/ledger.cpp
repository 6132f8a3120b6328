#include "stats/ledger.hpp"

#include <algorithm>
#include <utility>

namespace sheaf::trace {
namespace {

// Far above any game's. Past them rows are merged, so that no file takes unbounded memory.
constexpr std::size_t max_ledger_rows = 50'000;
constexpr std::size_t max_ledger_name_bytes = 200;
constexpr std::size_t max_loose_channels = 250'000;

Purpose overhead_of(const char* name) {
    return {Purpose::Kind::overhead, {}, name};
}

Purpose loose_part_purpose() {
    return overhead_of("resent or unfinished parts");
}

Purpose purpose_of(const Span& span, const std::map<NetGuid, std::string_view>& classes) {
    if (span.what == "export") return overhead_of("exports");
    if (span.what == "channel" || span.what == "header" || span.what == "end") return overhead_of("bunch headers");
    const auto block = classes.find(span.guid);
    const bool has_class = block != classes.end() && !block->second.empty();
    Purpose purpose{Purpose::Kind::property,
                    std::string(has_class ? block->second.substr(0, max_ledger_name_bytes) : "?"),
                    span.name.substr(0, max_ledger_name_bytes)};
    if (span.what == "call") {
        purpose.kind = Purpose::Kind::rpc;
    } else if (span.what == "block" || (span.what == "spawn" && span.name.empty())) {
        purpose.kind = Purpose::Kind::framing;
        purpose.name = span.what == "block" ? "block headers" : "spawn data";
    } else if (span.what != "field" && span.what != "spawn") {
        return overhead_of("not itemised");
    }
    return purpose;
}

/// A call to the server that came in pieces has no `body`, but its block gives its size.
Layout layout_of_split_call(const Bunch& bunch, const Layout& wire) {
    if (bunch.blocks.empty() || bunch.blocks.front().calls.empty()) return {};
    if (std::ranges::find(wire.spans, "call", &Span::what) != wire.spans.end()) return {};
    const Block& block = bunch.blocks.front();
    return {block.bits, {}, {{0, block.bits, "call", block.guid, block.calls.front().name}}};
}

/// Returns the bits of the parts, which it leaves out.
std::uint64_t itemise_spans(const Bunch& bunch, const Layout& layout, std::vector<Charge>& charges) {
    std::map<NetGuid, std::string_view> classes;
    for (const Block& block : bunch.blocks) classes.emplace(block.guid, block.class_name);
    std::uint64_t part_bits = 0;
    for (const Span& span : layout.spans) {
        if (span.what == "part") {
            part_bits += span.bits;
        } else if (span.bits > 0) {
            charges.push_back({purpose_of(span, classes), span.bits});
        }
    }
    return part_bits;
}

}  // namespace

BunchCharges itemise(const Bunch& bunch, const Record& record) {
    BunchCharges charges;
    if (record.wire.spans.empty() && bunch.bits > 0) charges.wire.push_back({overhead_of("not itemised"), bunch.bits});
    charges.part_bits = itemise_spans(bunch, record.wire, charges.wire);
    const Layout body = bunch.channel ? record.body : layout_of_split_call(bunch, record.wire);
    if (!body.spans.empty()) charges.body_bits = body.bits - itemise_spans(bunch, body, charges.body);
    return charges;
}

Cost& Cost::operator+=(const Cost& other) {
    sent_bits += other.sent_bits;
    received_bits += other.received_bits;
    count += other.count;
    return *this;
}

void Ledger::add(const Record& record) {
    if (const auto* bunch = std::get_if<Bunch>(&record.content)) add_bunch(*bunch, record);
    const auto* event = std::get_if<Event>(&record.content);
    if (event == nullptr) return;
    if (event->type == "packet") add_packet(*event);
    if (event->type == "connection")
        account(event->connection).player = event->text("name").substr(0, max_ledger_name_bytes);
    if (event->name == "packet_lost") ++account(event->connection).packets_lost;
}

void Ledger::add_packet(const Event& packet) {
    const bool sent = packet.text("dir") == "send";
    ConnectionCost& connection = account(packet.connection);
    connection.packets.add(sent, packet.natural("bytes") * 8);
    ++connection.packets.count;
    if (sent) ++connection.packets_sent;
    charge(overhead_of("packet headers and acks"), packet.connection, sent, packet.natural("overhead"));
    charge(overhead_of("filtered out at the source"), packet.connection, sent, packet.natural("filtered"));
}

void Ledger::add_bunch(const Bunch& bunch, const Record& record) {
    BunchCharges charges = itemise(bunch, record);
    for (Charge& each : charges.wire) charge(std::move(each.purpose), bunch.connection, bunch.sent, each.bits);
    const std::tuple channel{bunch.connection, bunch.sent, bunch.channel.value_or(0)};
    if (loose_parts_.size() >= max_loose_channels) {
        charge(loose_part_purpose(), bunch.connection, bunch.sent, charges.part_bits);
    } else if (charges.part_bits > 0) {
        loose_parts_[channel] += charges.part_bits;
    }

    // One copy of the parts is charged to what they carry. A range of ticks may lack some, and then none is.
    const auto loose = loose_parts_.find(channel);
    if (loose == loose_parts_.end() || loose->second < charges.body_bits) return;
    loose->second -= charges.body_bits;
    if (loose->second == 0) loose_parts_.erase(loose);
    for (Charge& each : charges.body) charge(std::move(each.purpose), bunch.connection, bunch.sent, each.bits);
}

void Ledger::close() {
    for (const auto& [key, bits] : std::exchange(loose_parts_, {})) {
        charge(loose_part_purpose(), std::get<0>(key), std::get<1>(key), bits);
    }
    const auto shortfall = [](std::uint64_t whole, std::uint64_t part) { return whole - std::min(whole, part); };
    for (const auto& [id, connection] : connections_) {
        const Purpose missing = overhead_of("bunches missing from the trace");
        charge(missing, id, true, shortfall(connection.packets.sent_bits, connection.spent.sent_bits));
        charge(missing, id, false, shortfall(connection.packets.received_bits, connection.spent.received_bits));
    }
}

void Ledger::charge(Purpose purpose, std::uint32_t connection, bool sent, std::uint64_t bits) {
    if (bits == 0) return;
    if (purposes_.size() >= max_ledger_rows && !purposes_.contains(purpose)) purpose = overhead_of("too many to list");
    Cost& cost = purposes_[std::move(purpose)];
    cost.add(sent, bits);
    ++cost.count;
    account(connection).spent.add(sent, bits);
}

ConnectionCost& Ledger::account(std::uint32_t connection) {
    return connections_[connections_.size() < max_ledger_rows || connections_.contains(connection) ? connection : 0];
}

}  // namespace sheaf::trace
