#pragma once

#include <sheaf/core/base/value.hpp>
#include <sheaf/observers/export.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf {

class Engine;
class Object;

namespace detail {

class Authority;
class Proxy;

/// The `format` of a state dump. It rises only when an older reader would misread the dump.
inline constexpr std::uint64_t dump_format = 1;

/// Every replicated object, and the view of each remote connection of the engine's game, as JSON text that ends with
/// a newline.
SHEAF_OBSERVERS_API std::string dump_state(const Engine& engine, const Authority& authority, std::uint64_t tick);
/// The objects on open channels with the properties that this client may see, at `Proxy::server_tick`.
SHEAF_OBSERVERS_API std::string dump_state(const Engine& engine, const Proxy& proxy, std::string_view client_name);
/// What a replay holds, with all its properties.
SHEAF_OBSERVERS_API std::string dump_replay_state(const Engine& engine, const std::vector<const Object*>& objects,
                                                  std::uint64_t tick);

/// One object's entry in a dump, with all its properties. For the console's `get`: pass it to `to_json`.
SHEAF_OBSERVERS_API Value dump_object(const Object& object);

}  // namespace detail
}  // namespace sheaf
