#include "html/graph_history.hpp"

#include "read/deliveries.hpp"

#include <string>

namespace sheaf::trace {
namespace {

Value::Record properties_in(const Event& event) {
    const Value* member = event.find("properties");
    const auto* properties = member != nullptr ? member->as<Value::Record>() : nullptr;
    return properties != nullptr ? *properties : Value::Record{};
}

}  // namespace

void GraphHistory::take(std::uint64_t tick, const Content& content) {
    tick_ = tick;
    if (const auto* bunch = std::get_if<Bunch>(&content)) take_bunch(*bunch);
    if (const auto* event = std::get_if<Event>(&content)) take_event(*event);
}

GraphEdit GraphHistory::edit_of(GraphLayer layer, std::uint32_t connection, NetGuid guid, GraphEdit::Kind kind) const {
    return {tick_, layer, connection, std::to_string(guid.value), kind};
}

void GraphHistory::take_bunch(const Bunch& bunch) {
    // A client's calls have no channel, and neither they nor a superseded bunch carry state.
    if (!bunch.channel || bunch.superseded) return;
    std::map<std::uint32_t, Channel>& channels = channels_[bunch.connection];
    Channel& channel = channels[*bunch.channel];
    if (bunch.actor && bunch.actor != channel.actor) {
        remove_objects(bunch.connection, channel);
        channel = {bunch.actor, {}};
    }
    const std::set<NetGuid> removed = removed_guids(bunch);
    for (const Block& block : bunch.blocks) {
        if (block.kind == BlockKind::remove || !removed.contains(block.guid)) take_block(bunch, block, channel);
    }
    if (bunch.close != CloseReason::none) {
        remove_objects(bunch.connection, channel);
        channels.erase(*bunch.channel);
    }
}

void GraphHistory::take_block(const Bunch& bunch, const Block& block, Channel& channel) {
    if (block.kind == BlockKind::remove) {
        if (channel.objects.erase(block.guid) > 0) remove_object(bunch.connection, block.guid, channel);
        return;
    }
    GraphEdit edit = edit_of(GraphLayer::wire, bunch.connection, block.guid);
    const bool is_whole = bunch.open || block.kind != BlockKind::update;
    if (channel.objects.insert(block.guid).second || is_whole) {
        actors_[bunch.connection][block.guid] = channel.actor;
        edit.kind = GraphEdit::Kind::reset;
        edit.facts = {{"class", {block.class_name}},
                      {"path", {names_.path_of(bunch.connection, block.guid)}},
                      {"outer", {names_.outer_of(bunch.connection, block.guid).value}},
                      {"actor", {bunch.actor.value}}};
    }
    if (block.guid == bunch.actor) edit.values = bunch.spawn;
    edit.values.insert(edit.values.end(), block.properties.begin(), block.properties.end());
    if (!edit.facts.empty() || !edit.values.empty()) sink_(std::move(edit));
}

void GraphHistory::take_event(const Event& event) {
    if (event.type == "object") {
        take_object(event);
    } else if (event.type == "decision") {
        take_decision(event);
    } else if (event.type == "change") {
        GraphEdit edit = edit_of(GraphLayer::own, 0, event.guid);
        edit.values = properties_in(event);
        sink_(std::move(edit));
    } else if (event.type == "connection" && event.text("state") == "left") {
        // The page goes on showing what the client last held.
        channels_.erase(event.connection);
        actors_.erase(event.connection);
    } else if (event.type == "tracing" && event.text("state") == "on") {
        forget_descriptions();
    } else if (event.name == "local_write" || event.name == "local_write_ended") {
        take_local_write(event);
    } else if (event.name == "reloaded") {
        for (const std::string& key : std::exchange(written_, {}))
            sink_({tick_, GraphLayer::local, 0, key, GraphEdit::Kind::remove});
        for (const auto& [id, channel] : std::exchange(channels_[event.connection], {}))
            remove_objects(event.connection, channel);
    } else if (event.name == "created_from_replication" && event.natural("collection") != 0) {
        GraphEdit edit = edit_of(GraphLayer::wire, event.connection, event.guid);
        edit.facts = {{"collection", {event.natural("collection")}}};
        sink_(std::move(edit));
    }
}

void GraphHistory::take_object(const Event& event) {
    const bool is_gone = event.text("state") == "gone";
    GraphEdit edit =
        edit_of(GraphLayer::own, 0, event.guid, is_gone ? GraphEdit::Kind::remove : GraphEdit::Kind::reset);
    if (!event.guid) edit.key = "/" + std::string(event.text("path"));
    if (is_gone) {
        described_.erase(edit.key);
        for (const std::uint32_t connection : decided_[event.guid]) {
            sink_(edit_of(GraphLayer::why, connection, event.guid, GraphEdit::Kind::remove));
        }
        decided_.erase(event.guid);
    } else {
        described_.insert(edit.key);
        edit.facts = {{"class", {event.class_name}}};
        for (const char* name :
             {"path", "outer", "actor", "kind", "collection", "replicates", "reason", "blocker", "earlier"}) {
            if (const Value* fact = event.find(name)) edit.facts.push_back({name, *fact});
        }
        edit.values = properties_in(event);
    }
    sink_(std::move(edit));
}

void GraphHistory::take_decision(const Event& event) {
    decided_[event.guid].insert(event.connection);
    GraphEdit edit = edit_of(GraphLayer::why, event.connection, event.guid);
    Value::Record details = event.fields;
    std::erase_if(details, [](const Value::Field& field) {
        return field.name == "conn" || field.name == "guid" || field.name == "about" || field.name == "property";
    });
    edit.values.push_back(
        {std::string(event.text("about")) + ":" + std::string(event.text("property")), {std::move(details)}});
    sink_(std::move(edit));
}

void GraphHistory::take_local_write(const Event& event) {
    GraphEdit edit = edit_of(GraphLayer::local, 0, event.guid);
    if (!event.guid) edit.key = "/" + std::string(event.text("path"));
    written_.insert(edit.key);
    Value::Record write;
    for (const char* name : {"value", "received"}) {
        const Value* member = event.find(name);
        if (member != nullptr && event.name == "local_write") write.push_back({name, *member});
    }
    edit.values.push_back({std::string(event.text("property")), {std::move(write)}});
    sink_(std::move(edit));
}

void GraphHistory::forget_descriptions() {
    for (const std::string& key : std::exchange(described_, {}))
        sink_({tick_, GraphLayer::own, 0, key, GraphEdit::Kind::remove});
    for (const auto& [guid, connections] : std::exchange(decided_, {})) {
        for (const std::uint32_t connection : connections)
            sink_(edit_of(GraphLayer::why, connection, guid, GraphEdit::Kind::remove));
    }
}

void GraphHistory::remove_object(std::uint32_t connection, NetGuid guid, const Channel& channel) {
    std::map<NetGuid, NetGuid>& actors = actors_[connection];
    const auto actor = actors.find(guid);
    if (actor == actors.end() || actor->second != channel.actor) return;
    actors.erase(actor);
    sink_(edit_of(GraphLayer::wire, connection, guid, GraphEdit::Kind::remove));
}

void GraphHistory::remove_objects(std::uint32_t connection, const Channel& channel) {
    for (const NetGuid guid : channel.objects) remove_object(connection, guid, channel);
}

}  // namespace sheaf::trace
