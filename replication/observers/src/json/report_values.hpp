#pragma once

#include <sheaf/core/base/net_guid.hpp>
#include <sheaf/core/base/value.hpp>
#include <sheaf/core/subsystem/subsystem_collection.hpp>
#include <sheaf/core/world/actor.hpp>
#include <sheaf/core/world/component.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace sheaf::detail::report {

inline Value natural(std::uint64_t number) {
    return {number};
}

inline Value guid(NetGuid guid) {
    return {guid.value};
}

inline Value text(std::string_view text) {
    return {std::string(text)};
}

inline std::string_view kind_of(const Object& object) {
    if (object.is_a<Actor>()) return "actor";
    if (object.is_a<Component>()) return "component";
    return object.is_a<Subsystem>() ? "subsystem" : "object";
}

/// The GUID of the owner whose collection holds this subsystem, else null.
inline Value collection_of(const Object& object) {
    const auto* subsystem = cast<Subsystem>(&object);
    if (subsystem == nullptr || subsystem->holder() == nullptr) return {};
    return guid(subsystem->holder()->owner().net_guid());
}

}  // namespace sheaf::detail::report
