#pragma once

#include <sheaf/core/base/value.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <tuple>

namespace sheaf::trace {

enum class GraphLayer : std::uint8_t {
    own,    ///< The objects that a side describes as its own.
    wire,   ///< The objects as the bunches of one connection have them.
    why,    ///< The decisions in force on one connection, as values.
    local,  ///< What a client wrote over replicated values: `value` and `received`, or neither once that has ended.
};

/// One step in the history of the Manager graph. The page replays these, and knows nothing of what bunches mean.
struct GraphEdit {
    enum class Kind : std::uint8_t { update, reset, remove };

    std::uint64_t tick = 0;
    GraphLayer layer = GraphLayer::own;
    std::uint32_t connection = 0;
    std::string key;  ///< The GUID, or the path of an object that has none.
    /// A reset first forgets the values, though not the facts.
    Kind kind = Kind::update;
    Value::Record facts{};   ///< Such as its class and path.
    Value::Record values{};  ///< Each replaces the last of its name, or edits it if it is a container's edit.

    Value to_record() &&;
};

using GraphEditSink = std::function<void(GraphEdit)>;

/// The sum of many edits, in memory that grows with the live objects and not with time.
class GraphState {
public:
    void apply(GraphEdit edit);
    /// Returns edits that have the same effect as all those applied, and ends up empty.
    void drain(const GraphEditSink& sink);

private:
    struct Property {
        std::uint64_t tick = 0;
        Value value;
        bool is_container = false;
        std::map<std::uint64_t, Value> elements;  ///< Each is an entry of an edit's `set`.

        void take(Value next);
    };
    struct Entry {
        std::uint64_t tick = 0;  ///< Of its creation, or its last reset.
        std::map<std::string, Value> facts;
        std::map<std::string, Property> properties;
    };

    std::map<std::tuple<GraphLayer, std::uint32_t, std::string>, Entry> entries_;
};

}  // namespace sheaf::trace
