#include "why/class_table.hpp"

#include <algorithm>

namespace sheaf::trace {
namespace {

std::vector<std::string> names_in(const Value& record, std::string_view member) {
    std::vector<std::string> names;
    for (const Value& item : list_in(record.find(member))) names.emplace_back(text_in(&item));
    return names;
}

TracedRpc read_listed_rpc(const Value& rpc) {
    return {.name = std::string(text_in(rpc.find("name"))),
            .kind = std::string(text_in(rpc.find("kind"))),
            .is_reliable = is_true(rpc.find("reliable")),
            .is_request = is_true(rpc.find("request")),
            .is_open_to_all = is_true(rpc.find("open_to_all")),
            .is_at_view_time = is_true(rpc.find("at_view_time"))};
}

}  // namespace

const TracedRpc* TracedClass::find_rpc(std::string_view name) const {
    const auto found = std::ranges::find(rpcs, name, &TracedRpc::name);
    return found != rpcs.end() ? &*found : nullptr;
}

void ClassTable::learn(const Content& content) {
    if (const auto* bunch = std::get_if<Bunch>(&content)) learn_calls(*bunch);
    const auto* event = std::get_if<Event>(&content);
    if (event != nullptr && event->name == "module_loaded") learn_module(*event);
}

void ClassTable::learn_module(const Event& module) {
    const std::string_view name = module.text("module");
    if (name != "sheaf" && std::ranges::find(modules_, name) == modules_.end()) modules_.emplace_back(name);
    for (const Value& each : list_in(module.find("classes"))) {
        TracedClass& type = classes_[std::string(text_in(each.find("name")))] = {};
        type.is_listed = true;
        type.parent = text_in(each.find("parent"));
        type.is_abstract = is_true(each.find("abstract"));
        type.only_on = text_in(each.find("only_on"));
        for (const Value& rpc : list_in(each.find("rpcs"))) type.rpcs.push_back(read_listed_rpc(rpc));
        type.predicted = names_in(each, "predicted");
        if (const Value* tolerances = each.find("extrapolated")) type.extrapolated = *tolerances;
        type.fields = names_in(each, "fields");
    }
}

void ClassTable::learn_calls(const Bunch& bunch) {
    for (const Block& block : bunch.blocks) {
        for (const detail::TracedCall& call : block.calls) {
            TracedClass& type = classes_[block.class_name];
            if (type.is_listed || type.find_rpc(call.name) != nullptr) continue;
            type.rpcs.push_back({call.name, bunch.sent ? "client" : "server", call.reliable, call.request.has_value()});
        }
    }
}

const TracedClass& ClassTable::operator[](std::string_view name) const {
    const auto found = classes_.find(name);
    return found != classes_.end() ? found->second : unknown_;
}

bool ClassTable::derives_from(std::string_view name, std::string_view base) const {
    // A damaged trace may have a cycle of parents.
    constexpr int max_depth = 64;
    for (int depth = 0; !name.empty() && depth < max_depth; ++depth, name = (*this)[name].parent) {
        if (name == base) return true;
    }
    return false;
}

}  // namespace sheaf::trace
