#include "trace/local_write_log.hpp"

#include "json/report_values.hpp"
#include "trace/events.hpp"

#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/detail/value_tree.hpp>
#include <sheaf/core/object/class.hpp>

#include <iterator>

namespace sheaf::detail {
namespace {

Value live_value(const Object& object, std::size_t index) {
    const Property& property = object.type().info().properties[index];
    Value value;
    // A game's own `serialize` or quantiser runs in here.
    run_callback(object, property.name, [&] { value = to_value(property, object, reference_as_guid); });
    return value;
}

/// An array or a map is only its size, as in a `change`.
Value in_brief(const Property& property, const Value& value) {
    const auto* elements = property.is_container() ? value.as<Value::List>() : nullptr;
    return elements != nullptr ? Value{Value::Record{{"size", report::natural(elements->size())}}} : value;
}

}  // namespace

void LocalWriteLog::on_writing(const Object& object, std::size_t property) {
    const std::pair key(NetView(object).serial(), property);
    if (const auto known = writes_.find(key); known != writes_.end()) {
        known->second.is_new = true;
        return;
    }
    Value::Record identity = identity_of(object);
    identity.push_back({"property", {object.type().info().properties[property].name}});
    writes_.emplace(key, Write{AnchorPtr::of(&object), std::move(identity), live_value(object, property)});
}

void LocalWriteLog::on_received(std::uint64_t tick, const Object& object, std::size_t property) {
    if (const auto entry = writes_.extract({NetView(object).serial(), property})) end(tick, entry.mapped(), "replaced");
}

void LocalWriteLog::update(std::uint64_t tick) {
    for (auto each = writes_.begin(); each != writes_.end();)
        each = describe(tick, each->first.second, each->second) ? std::next(each) : writes_.erase(each);
}

bool LocalWriteLog::describe(std::uint64_t tick, std::size_t property, Write& write) {
    const Object* object = write.object.object();
    if (object == nullptr || object->is_destroying()) {
        end(tick, write, "gone");
        return false;
    }
    if (!std::exchange(write.is_new, false)) return true;

    Value value = live_value(*object, property);
    if (value == write.received) {
        end(tick, write, "undone");
        return false;
    }
    if (value == write.written) return true;
    const Property& described = object->type().info().properties[property];
    Value::Record fields = write.identity;
    fields.push_back({"value", in_brief(described, value)});
    fields.push_back({"received", in_brief(described, write.received)});
    trace_.event(tick, "local_write", fields);
    write.written = std::move(value);
    return true;
}

void LocalWriteLog::end(std::uint64_t tick, const Write& write, std::string_view cause) {
    if (!write.written) return;
    Value::Record fields = write.identity;
    fields.push_back({"cause", report::text(cause)});
    trace_.event(tick, "local_write_ended", fields);
}

}  // namespace sheaf::detail
