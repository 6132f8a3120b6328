#include <sheaf/observers/trace_sink.hpp>

#include <string>

namespace sheaf::detail {

void TraceSink::event(std::uint64_t tick, std::string_view name, const Value::Record& fields) {
    Value::Record named{{"event", {std::string(name)}}};
    named.insert(named.end(), fields.begin(), fields.end());
    record("event", tick, named);
}

}  // namespace sheaf::detail
