#include "trace/module_log.hpp"

#include "json/report_values.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/object/class.hpp>
#include <sheaf/core/world/engine.hpp>

#include <array>
#include <utility>

namespace sheaf::detail {
namespace {

Value describe_listed_rpc(const Rpc& rpc) {
    constexpr std::array kinds{"server", "client", "multicast"};
    Value::Record fields{{"name", {rpc.name}}, {"kind", report::text(kinds.at(static_cast<std::size_t>(rpc.kind)))}};
    if (rpc.reliable) fields.push_back({"reliable", {true}});
    if (rpc.request != nullptr) fields.push_back({"request", {true}});
    if (rpc.open_to_all) fields.push_back({"open_to_all", {true}});
    if (rpc.at_view_time) fields.push_back({"at_view_time", {true}});
    return {std::move(fields)};
}

Value describe_listed_class(const Class& type) {
    const ClassInfo& info = type.info();
    Value::Record fields{{"name", {info.name}}};
    if (type.parent() != nullptr) fields.push_back({"parent", {type.parent()->class_name()}});
    if (info.abstract) fields.push_back({"abstract", {true}});
    if (info.side != Side::both)
        fields.push_back({"only_on", report::text(info.side == Side::server ? "server" : "client")});

    Value::List rpcs;
    for (const Rpc& rpc : info.rpcs) rpcs.push_back(describe_listed_rpc(rpc));
    Value::List predicted;
    Value::Record extrapolated;
    for (const Property& property : info.properties) {
        if (property.is_predicted) predicted.push_back({property.name});
        if (const auto tolerance = property.extrapolation_tolerance)
            extrapolated.push_back({property.name, {*tolerance}});
    }
    Value::List local;
    for (const Property& field : info.fields) local.push_back({field.name});

    if (!rpcs.empty()) fields.push_back({"rpcs", {std::move(rpcs)}});
    if (!predicted.empty()) fields.push_back({"predicted", {std::move(predicted)}});
    if (!extrapolated.empty()) fields.push_back({"extrapolated", {std::move(extrapolated)}});
    if (!local.empty()) fields.push_back({"fields", {std::move(local)}});
    return {std::move(fields)};
}

}  // namespace

void ModuleLog::update(std::uint64_t tick) {
    // They are in order of creation.
    for (const Package* package : engine_.packages()) {
        if (NetView(*package).serial() < next_serial_) continue;
        next_serial_ = NetView(*package).serial() + 1;
        Value::List classes;
        for_each_inner(*package, [&](const Object& inner) {
            if (const auto* type = cast<Class>(&inner)) classes.push_back(describe_listed_class(*type));
        });
        trace_.event(tick, "module_loaded", {{"module", {package->name()}}, {"classes", {std::move(classes)}}});
    }
}

}  // namespace sheaf::detail
