#include <sheaf/core/detail/utf8.hpp>
#include <sheaf/core/object/object.hpp>
#include <sheaf/host/control_message.hpp>
#include <sheaf/net/detail/bit_reader.hpp>
#include <sheaf/net/detail/bit_writer.hpp>
#include <sheaf/net/detail/packet_limits.hpp>

#include <bit>
#include <utility>

namespace sheaf::detail {
namespace {

constexpr std::uint32_t hello_magic = 0x46454853;  // "SHEF" in little-endian order.

constexpr std::size_t max_player_name_bytes = 64;
constexpr std::size_t max_message_text_bytes = 1024;
constexpr std::size_t max_synced_features = 4096;
constexpr std::size_t max_synced_tables = 4096;
constexpr std::size_t max_synced_modules = 4096;
constexpr std::size_t max_synced_levels = std::size_t{1} << 16U;
/// For the count of login options and for each text. It is above their limits, which the server checks afterwards.
constexpr std::size_t max_readable_login_size = 2 * max_key_value_bytes;
constexpr std::size_t max_schema_entries = std::size_t{1} << 18U;

// Each message has one `serialise` function, which takes either of these, so reading and writing cannot drift apart.

struct MessageWriter {
    BitWriter bits;

    template <class Number>
    void number(Number value) {
        bits.write(static_cast<std::uint64_t>(value), 8 * sizeof value);
    }
    void real(double value) { number(std::bit_cast<std::uint64_t>(value)); }
    void flag(bool value) { bits.write_bool(value); }
    void text(const std::string& value, std::size_t max_bytes) {
        std::size_t size = std::min(value.size(), max_bytes);
        const auto is_utf8_continuation = [&] { return (static_cast<unsigned char>(value[size]) & 0xc0U) == 0x80; };
        while (size > 0 && size < value.size() && is_utf8_continuation()) --size;
        bits.write_string(std::string_view(value).substr(0, size));
    }
    void require(bool /*condition*/) {}
    void skip_rest() {}

    template <class T, class Each>
    void list(std::vector<T>& items, std::size_t /*max_count*/, const Each& each) {
        bits.write_varint(items.size());
        for (T& item : items) each(item);
    }
};

struct MessageReader {
    BitReader bits;

    template <class Number>
    void number(Number& value) {
        value = static_cast<Number>(bits.read(8 * sizeof value));
    }
    void real(double& value) { value = std::bit_cast<double>(bits.read(64)); }
    void flag(bool& value) { value = bits.read_bool(); }
    void text(std::string& value, std::size_t max_bytes) { value = bits.read_string(max_bytes); }
    void require(bool condition) {
        if (!condition) bits.fail();
    }
    void skip_rest() { bits.read_view(bits.remaining()); }

    /// Grows only as items are actually read, so that a false count allocates nothing.
    template <class T, class Each>
    void list(std::vector<T>& items, std::size_t max_count, const Each& each) {
        const std::uint64_t count = bits.read_varint();
        require(count <= max_count);
        while (items.size() < count && !bits.failed()) each(items.emplace_back());
    }
};

void serialise(auto& io, KeyValues& entries) {
    std::vector<std::pair<std::string, std::string>> pairs(entries.begin(), entries.end());
    io.list(pairs, max_readable_login_size, [&](auto& pair) {
        io.text(pair.first, max_readable_login_size);
        io.text(pair.second, max_readable_login_size);
    });
    entries.insert(pairs.begin(), pairs.end());
    // No key may come twice.
    io.require(entries.size() == pairs.size());
}

void serialise(auto& io, Hello& hello) {
    std::uint32_t magic = hello_magic;
    io.number(magic);
    io.require(magic == hello_magic);
    io.number(hello.version);
    if (hello.version == protocol_version) {
        io.text(hello.player_name, max_message_text_bytes);
        io.text(hello.join_token, max_message_text_bytes);
        serialise(io, hello.login);
    } else {
        io.skip_rest();
    }
}

void serialise(auto& io, Goodbye& goodbye) {
    io.number(goodbye.kind);
    io.require(goodbye.kind <= GoodbyeKind::fault);
    io.text(goodbye.reason, max_reason_bytes);
}

void serialise(auto& io, Welcome& welcome) {
    io.number(welcome.connection_id);
    io.real(welcome.tick_rate);
    io.real(welcome.time_origin);
}

void serialise(auto& io, Schema& schema) {
    std::size_t entries = 0;
    io.list(schema, max_schema_entries, [&](ClassSchema& type) {
        io.text(type.name, max_message_text_bytes);
        io.text(type.package, max_name_bytes);
        io.list(type.fields, max_schema_entries, [&](SchemaField& field) {
            io.require(++entries <= max_schema_entries);
            io.text(field.name, max_message_text_bytes);
            io.text(field.definition, max_message_text_bytes);
        });
    });
}

void serialise(auto& io, AddedLevels& levels) {
    io.list(levels.loaded, max_synced_levels, [&](AddedLevel& level) {
        io.number(level.guid.value);
        for (std::string* name : {&level.name, &level.source, &level.package}) io.text(*name, max_name_bytes);
        io.number(level.checksum);
    });
    io.list(levels.removed, max_synced_levels, [&](NetGuid& level) { io.number(level.value); });
}

void serialise(auto& io, Sync& sync) {
    io.number(sync.number);
    io.text(sync.level.name, max_name_bytes);
    io.text(sync.level.package, max_name_bytes);
    io.number(sync.level.checksum);
    io.number(sync.level.guids.world.value);
    io.number(sync.level.guids.level.value);
    io.number(sync.level.guids.first_spawned.value);
    io.list(sync.features, max_synced_features, [&](SyncedFeature& feature) {
        io.text(feature.name, max_name_bytes);
        io.number(feature.checksum);
        io.flag(feature.active);
    });
    io.list(sync.tables, max_synced_tables, [&](SyncedTable& table) {
        io.text(table.name, max_name_bytes);
        io.text(table.package, max_name_bytes);
        io.number(table.checksum);
        io.number(table.number);
    });
    serialise(io, sync.added_levels);
    io.number(sync.epoch);
    io.list(sync.reloaded, max_synced_modules, [&](ReloadedModule& module) {
        io.text(module.name, max_name_bytes);
        io.number(module.build);
        io.number(module.reloaded_in);
        io.number(module.changed_in);
    });
    io.number(sync.restart.first_packet);
    io.number(sync.restart.first_call);
    bool has_schema = sync.schema.has_value();
    io.flag(has_schema);
    if (has_schema) serialise(io, sync.schema ? *sync.schema : sync.schema.emplace());
}

void serialise(auto& io, SyncReply& reply) {
    io.number(reply.number);
    io.number(reply.first_packet);
}

void serialise(auto& /*io*/, Joined& /*joined*/) {}
void serialise(auto& /*io*/, FirstView& /*view*/) {}

void serialise(auto& io, LastPacket& packet) {
    io.text(packet.bytes, largest_packet_limit);
}

void serialise(auto& io, RefusedRequests& refused) {
    io.list(refused.requests, RefusedRequests::max_count, [&](RefusedRequest& request) {
        io.number(request.id);
        io.text(request.reason, RefusedRequests::max_reason_bytes);
    });
}

void serialise(auto& io, PlayerLogin& login) {
    io.number(login.number);
    io.text(login.player_name, max_message_text_bytes);
    io.text(login.join_token, max_message_text_bytes);
    serialise(io, login.login);
}

void serialise(auto& io, PlayerJoined& joined) {
    io.number(joined.number);
    io.number(joined.connection_id);
}

void serialise(auto& io, PlayerLeft& left) {
    io.number(left.number);
    serialise(io, left.goodbye);
}

template <std::size_t Index = 0>
std::optional<ControlMessage> blank_message(std::uint64_t index) {
    if constexpr (Index == std::variant_size_v<ControlMessage>) {
        return std::nullopt;
    } else {
        return index == Index ? ControlMessage(std::in_place_index<Index>) : blank_message<Index + 1>(index);
    }
}

}  // namespace

std::vector<std::uint8_t> encode_message(const ControlMessage& message) {
    MessageWriter writer;
    writer.bits.write(message.index(), 8);
    std::visit([&](auto fields) { serialise(writer, fields); }, message);
    return {writer.bits.bytes().begin(), writer.bits.bytes().end()};
}

std::optional<ControlMessage> decode_message(std::span<const std::uint8_t> bytes) {
    MessageReader reader{BitReader(bytes)};
    std::optional<ControlMessage> message = blank_message(reader.bits.read(8));
    if (!message) return std::nullopt;
    std::visit([&](auto& fields) { serialise(reader, fields); }, *message);
    if (reader.bits.failed() || reader.bits.remaining() >= 8) return std::nullopt;
    return message;
}

std::vector<RefusedRequests> batch_refused_requests(std::vector<RefusedRequest> requests,
                                                    std::size_t max_message_bytes) {
    // Enough for a message's kind and count, or for a request's id and the length of its reason.
    constexpr std::size_t header_bytes = 12;
    std::vector<RefusedRequests> batches;
    std::size_t batch_bytes = 0;
    for (RefusedRequest& request : requests) {
        const std::size_t bytes = header_bytes + std::min(request.reason.size(), RefusedRequests::max_reason_bytes);
        if (batches.empty() || batches.back().requests.size() == RefusedRequests::max_count ||
            batch_bytes + bytes > max_message_bytes) {
            batches.emplace_back();
            batch_bytes = header_bytes;
        }
        batches.back().requests.push_back(std::move(request));
        batch_bytes += bytes;
    }
    return batches;
}

Result<void> check_player_name(std::string_view name) {
    if (name.empty() || name.size() > max_player_name_bytes)
        return Error{"a player's name must have 1 to " + std::to_string(max_player_name_bytes) + " bytes"};
    if (name.front() == ' ' || name.back() == ' ') return Error{"a player's name must not start or end with a space"};
    while (!name.empty()) {
        const CodePoint letter = first_code_point(name);
        if (letter.bytes == 0) return Error{"a player's name must be valid UTF-8"};
        if (is_text_control(letter.code)) return Error{"a player's name must not hold control characters"};
        name.remove_prefix(letter.bytes);
    }
    return {};
}

}  // namespace sheaf::detail
