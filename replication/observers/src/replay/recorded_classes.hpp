#pragma once

#include "proxy/apply/proxy_channel.hpp"
#include "replay/bytes.hpp"
#include "replay/mismatches.hpp"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace sheaf::detail::replay {

/// A class as the replay describes it, and what answers to it in the game.
struct RecordedClass {
    struct Member {
        std::string name;
        std::string type;
        std::optional<std::size_t> index{};  ///< In the game's class.
    };

    std::string name;
    std::vector<Member> properties;
    std::vector<Member> rpcs;
    const Class* type = nullptr;
    bool is_looked_up = false;
};

/// Matches a replay's classes, properties and RPCs with the game's by name, and converts their values.
class RecordedClasses {
public:
    RecordedClasses(const Engine& engine, Mismatches& mismatches) : engine_(engine), mismatches_(mismatches) {}

    void read_definition(ByteReader& in);
    /// For when the game's classes change.
    void forget_matches();

    /// Reads a class's number. The result's `type` is null if the game has no such class.
    const RecordedClass& read_class(ByteReader& in);
    /// Appends the properties that match. If `fields` is null, it only reads past them all.
    void read_fields(ByteReader& in, const RecordedClass& recorded, std::vector<Field>* fields);
    /// Nothing if it does not match.
    std::optional<Call> read_call(ByteReader& in, const RecordedClass& recorded);

private:
    void look_up(RecordedClass& recorded);
    bool load_field(std::string_view bytes, const Property& property, Field& field);
    bool load_edit(std::string_view bytes, const ValueType& type, ContainerEdit& edit);
    bool load_blob(std::string_view bytes, const ValueType& type, Blob& blob);

    const Engine& engine_;
    Mismatches& mismatches_;
    std::map<std::uint64_t, RecordedClass> classes_;
    RecordedClass none_;
    BlobEncoder encoder_;
};

}  // namespace sheaf::detail::replay
