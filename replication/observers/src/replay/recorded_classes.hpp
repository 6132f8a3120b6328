#pragma once

#include "proxy/apply/proxy_channel.hpp"
#include "replay/bytes.hpp"

#include <sheaf/core/base/log.hpp>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace sheaf::detail::replay {

/// Warns once of each thing in a replay that the game cannot match.
class Mismatches {
public:
    explicit Mismatches(const Log& log) : log_(log) {}

    /// `sentence` may hold text from the file.
    void warn(const std::string& sentence) {
        constexpr std::size_t most_warnings = 1000;
        constexpr std::size_t most_bytes = 1000;
        if (said_.size() >= most_warnings) return;
        const auto [said, is_new] = said_.insert(printable(sentence.substr(0, most_bytes)));
        if (!is_new) return;
        log_.warn(*said);
        if (said_.size() == most_warnings) log_.warn("the replay differs from the game in more ways than are listed");
    }
    void skip(const std::string& what, const std::string& why) { warn("the replay skips " + what + ": " + why); }

private:
    const Log& log_;
    std::set<std::string> said_;
};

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
    bool load_edit(std::string_view bytes, const Property& property, ContainerEdit& edit);
    bool load_blob(std::string_view bytes, const ValueType& type, Blob& blob, InnerFormats formats = {});

    bool load(std::string_view bytes, const ValueType& type, void* value);
    /// A row that the game no longer has becomes none, so that the rest of its value still plays.
    const TableRow* find_row(const std::type_info& type, std::string_view path);

    const Engine& engine_;
    Mismatches& mismatches_;
    std::map<std::uint64_t, RecordedClass> classes_;
    RecordedClass none_;
    BlobEncoder encoder_;
};

}  // namespace sheaf::detail::replay
