#pragma once

#include <sheaf/replication/export.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace sheaf {

class Class;
class Engine;

namespace detail {

/// One thing about a class on which both sides must agree.
struct SchemaField {
    std::string name;        ///< Such as `property total` or `parent`.
    std::string definition;  ///< For a person to read. A long one is cut short and ends in its hash.

    bool operator==(const SchemaField&) const = default;
};

/// All that decides how a class's bits are read, in wire order.
struct ClassSchema {
    std::string name;
    std::string package;
    std::vector<SchemaField> fields;

    bool operator==(const ClassSchema&) const = default;
};

using Schema = std::vector<ClassSchema>;

SHEAF_REPLICATION_API ClassSchema describe_class(const Class& type);

/// A hash of the class's name and of its fields in `describe_class`. It is worked out anew on each call.
SHEAF_REPLICATION_API std::uint32_t class_checksum(const Class& type);

/// The replicated classes that a client of this engine may be sent, by name.
SHEAF_REPLICATION_API Schema describe_schema(const Engine& engine);

/// The first way in which `client` differs from `server`, naming the class and the field. It may have more classes.
SHEAF_REPLICATION_API std::optional<std::string> find_schema_difference(const Schema& server, const Engine& client);

}  // namespace detail
}  // namespace sheaf
