#include "json/report_values.hpp"

#include <sheaf/core/detail/value_tree.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>
#include <sheaf/observers/json.hpp>
#include <sheaf/observers/state_dump.hpp>
#include <sheaf/replication/detail/authority.hpp>
#include <sheaf/replication/detail/proxy.hpp>

#include <fmt/format.h>

#include <utility>

namespace sheaf::detail {
namespace {

Value dumped_object(const Object& object, FunctionRef<bool(std::size_t)> lists_property) {
    const auto by_guid = [](const AnchorPtr& target) { return report::guid(guid_of(target)); };
    const std::vector<Property>& properties = object.type().info().properties;
    Value::Record values;
    for (std::size_t i = 0; i < properties.size(); ++i) {
        if (lists_property(i)) values.push_back({properties[i].name, to_value(properties[i], object, by_guid)});
    }
    Value::Record record{{"guid", report::guid(object.net_guid())},
                         {"kind", report::text(report::kind_of(object))},
                         {"class", {object.type().class_name()}},
                         {"path", {object.path()}},
                         {"outer", report::guid(object.outer() != nullptr ? object.outer()->net_guid() : NetGuid{})},
                         {"collection", report::collection_of(object)}};
    record.push_back({"properties", {std::move(values)}});
    return {std::move(record)};
}

/// The dump up to the end of `objects`. Each object has a line to itself, for the sake of grep and diff.
std::string dump_start(const Engine& engine, std::string_view identity, std::uint64_t tick,
                       const std::vector<const Object*>& objects, FunctionRef<Value(const Object&)> describe) {
    const World* world = engine.game() != nullptr ? engine.game()->current_world() : nullptr;
    std::string text = fmt::format(R"({{"format":{},{},"tick":{},"level":{},"objects":[)", dump_format, identity, tick,
                                   to_json(world != nullptr ? Value{world->level().name()} : Value{}));
    std::string_view separator = "\n";
    for (const Object* object : objects) {
        text += std::exchange(separator, ",\n");
        text += to_json(describe(*object));
    }
    return text + "\n]";
}

Value dumped_views(const Engine& engine, const Authority& authority) {
    Value::Record views;
    if (engine.game() == nullptr) return {std::move(views)};
    for (const Connection* connection : engine.game()->connections()) {
        if (connection->is_local() || !connection->is_primary()) continue;
        Value::List guids;
        for (const NetGuid guid : authority.view_of(*connection)) guids.push_back(report::guid(guid));
        views.push_back({connection->player_name(), {std::move(guids)}});
    }
    return {std::move(views)};
}

}  // namespace

Value dump_object(const Object& object) {
    return dumped_object(object, [](std::size_t /*index*/) { return true; });
}

std::string dump_state(const Engine& engine, const Authority& authority, std::uint64_t tick) {
    const auto describe = [](const Object& object) { return dump_object(object); };
    return dump_start(engine, R"("role":"authority")", tick, authority.objects(), describe) +
           ",\"views\":" + to_json(dumped_views(engine, authority)) + "}\n";
}

std::string dump_state(const Engine& engine, const Proxy& proxy, std::string_view client_name) {
    const auto describe = [&](const Object& object) {
        return dumped_object(object, [&](std::size_t index) { return proxy.may_see(object, index); });
    };
    const std::string identity = R"("role":"proxy","client":)" + to_json(report::text(client_name));
    return dump_start(engine, identity, proxy.server_tick(), proxy.objects(), describe) + "}\n";
}

std::string dump_replay_state(const Engine& engine, const std::vector<const Object*>& objects, std::uint64_t tick) {
    const auto describe = [](const Object& object) { return dump_object(object); };
    return dump_start(engine, R"("role":"proxy","client":"replay","replay":true)", tick, objects, describe) + "}\n";
}

}  // namespace sheaf::detail
