#include <sheaf/core/detail/value_tree.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/replication/detail/schema.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace sheaf::detail {
namespace {

/// A default value can be of any size, but a schema has to fit a message.
std::string shorten_definition(std::string definition) {
    constexpr std::size_t longest = 200;
    if (definition.size() <= longest) return definition;
    return fmt::format("{}... (hash {:016x})", std::string_view(definition).substr(0, longest), hash_text(definition));
}

/// Spells a value so that different values differ, in ASCII alone.
struct DefaultSpeller {
    std::string& text;

    void operator()(std::monostate /*none*/) const { text += "null"; }
    void operator()(const std::string& value) const {
        text += '"';
        for (const char c : value) {
            const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
            text += plain ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
        }
        text += '"';
    }
    void operator()(const Value::List& list) const {
        text += '[';
        for (const Value& element : list) {
            if (&element != list.data()) text += ',';
            std::visit(*this, element.data);
        }
        text += ']';
    }
    void operator()(const Value::Record& record) const {
        text += '{';
        for (const Value::Field& field : record) {
            if (&field != record.data()) text += ',';
            std::visit(*this, field.value.data);
        }
        text += '}';
    }
    template <class Number>
    void operator()(Number value) const {
        text += fmt::to_string(value);
    }
};

std::string spell_visibility(const Property& property) {
    switch (property.visibility.visibility) {
        case Visibility::everyone: return "";
        case Visibility::owner_only: return ", owner only";
        case Visibility::skip_owner: return ", skips the owner";
        case Visibility::group_only:
            return fmt::format(", {}group only{}", property.group_kind.empty() ? "" : property.group_kind + " ",
                               property.visibility.includes_owner ? " and owner" : "");
    }
    return "";
}

std::string define_property(const Property& property, const Object* defaults) {
    constexpr std::array kinds{"", "", "array of ", "map of "};
    std::string text = kinds.at(static_cast<std::size_t>(property.kind));
    if (property.quantiser) {
        text +=
            fmt::format("{} in {} bits", property.quantiser->signature, fmt::join(property.quantiser->lane_bits, "+"));
    } else {
        text += signature_of(*property.type);
    }
    for (const InnerFormat& inner : property.inner_formats) text += ", " + inner.signature;
    text += spell_visibility(property);
    if (property.initial_only) text += ", initial only";
    if (defaults != nullptr) {
        // A value that is left off the wire means the default, so the defaults are part of the format.
        text += ", default ";
        const Value value = to_value(property, *defaults, [](const AnchorPtr& /*target*/) { return Value{}; });
        std::visit(DefaultSpeller{text}, value.data);
    }
    return text;
}

std::string define_rpc(const Rpc& rpc) {
    constexpr std::array kinds{"server", "client", "multicast"};
    return fmt::format("{} {} call {}", rpc.reliable ? "reliable" : "unreliable",
                       kinds.at(static_cast<std::size_t>(rpc.kind)), signature_of(*rpc.type));
}

std::optional<std::string> find_field_difference(const ClassSchema& server, const ClassSchema& client) {
    const auto find = [](const ClassSchema& type, const std::string& name) {
        return std::ranges::find(type.fields, name, &SchemaField::name);
    };
    for (const SchemaField& field : server.fields) {
        const auto here = find(client, field.name);
        if (here == client.fields.end()) return fmt::format("the client lacks its {}", field.name);
        if (here->definition == field.definition) continue;
        return fmt::format("its {} is <{}> on the server but <{}> on the client", field.name, field.definition,
                           here->definition);
    }
    for (const SchemaField& field : client.fields) {
        if (find(server, field.name) == server.fields.end()) return fmt::format("the server lacks its {}", field.name);
    }
    const auto [there, here] = std::ranges::mismatch(server.fields, client.fields);
    if (there == server.fields.end() && here == client.fields.end()) return std::nullopt;
    if (there == server.fields.end() || here == client.fields.end()) return "a field is listed twice";
    return fmt::format("the server lists its {} where the client lists its {}", there->name, here->name);
}

}  // namespace

ClassSchema describe_class(const Class& type) {
    ClassSchema schema{.name = type.class_name(), .package = type.outer()->name()};
    const auto add = [&](std::string name, std::string definition) {
        schema.fields.push_back({std::move(name), shorten_definition(std::move(definition))});
    };
    add("parent", type.parent() != nullptr ? type.parent()->class_name() : "");
    add("replication", type.replicates() ? "on" : "off");

    const Object* defaults = type.replicates() ? type.default_object() : nullptr;
    for (const Property& property : type.info().properties) {
        add("property " + property.name, define_property(property, defaults));
    }
    for (const Rpc& rpc : type.info().rpcs) add("RPC " + rpc.name, define_rpc(rpc));
    for (const DefaultSubobject& subobject : type.info().default_subobjects) {
        const Class* subobject_class = type.engine().find_class(subobject.type.name);
        if (subobject_class->replicates()) add("default subobject " + subobject.name, subobject_class->class_name());
    }
    return schema;
}

std::uint32_t class_checksum(const Class& type) {
    std::uint64_t hash = hash_text(type.class_name());
    for (const SchemaField& field : describe_class(type).fields) {
        hash = hash_text(fmt::format("\n{}\n{}", field.name, field.definition), hash);
    }
    return static_cast<std::uint32_t>(hash ^ (hash >> 32U));
}

Schema describe_schema(const Engine& engine) {
    Schema schema;
    for (const Class* type : engine.derived_classes(engine.class_of<Object>())) {
        if (type->replicates() && type->info().side != Side::server) schema.push_back(describe_class(*type));
    }
    std::ranges::sort(schema, {}, &ClassSchema::name);
    return schema;
}

std::optional<std::string> find_schema_difference(const Schema& server, const Engine& client) {
    for (const ClassSchema& expected : server) {
        const Class* type = client.find_class(expected.name);
        if (type == nullptr) {
            return fmt::format("the client lacks the class {} of the module {}", expected.name, expected.package);
        }
        const ClassSchema actual = describe_class(*type);
        std::optional<std::string> difference = find_field_difference(expected, actual);
        if (!difference && actual.package != expected.package) {
            difference =
                fmt::format("its module is {} on the server but {} on the client", expected.package, actual.package);
        }
        if (difference) return fmt::format("the class {} differs: {}", expected.name, *difference);
    }
    return std::nullopt;
}

}  // namespace sheaf::detail
