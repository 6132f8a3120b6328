#pragma once

#include <sheaf/core/base/net_guid.hpp>
#include <sheaf/core/object/object.hpp>
#include <sheaf/observers/trace_sink.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace sheaf::detail {

/// Where an authority keeps an object's values.
struct RecordPlace {
    std::uint32_t actor = 0;                ///< An `ActorId`.
    std::optional<std::uint32_t> number{};  ///< Of a subobject.

    auto operator<=>(const RecordPlace&) const = default;
};

/// All that an `object` record says, but for the values. It refers to no object, so any thread may read it.
struct ObjectDescription {
    std::uint64_t serial = 0;
    NetGuid guid{};
    NetGuid outer{};
    NetGuid actor{};
    bool replicates = false;
    std::string path{};
    std::string class_name{};
    std::string_view kind{};  ///< A literal, as `reason` is.
    Value collection{};
    std::string_view reason{};
    std::string blocker{};
    std::string blocker_class{};
    std::string moved_from{};
    std::optional<RecordPlace> place{};
};

using SharedDescription = std::shared_ptr<const ObjectDescription>;

enum class ObjectNews : std::uint8_t {
    exists,
    existed_earlier,  ///< It is older than the trace.
    gone,
};

ObjectDescription describe_object(const Object& object);
void trace_object(TraceSink& trace, std::uint64_t tick, const ObjectDescription& object, ObjectNews news,
                  std::optional<Value::Record> properties = {});
/// Whether it is an actor or a subsystem. A trace describes those and all inside them.
bool is_gameplay_root(const Object& object);

}  // namespace sheaf::detail
