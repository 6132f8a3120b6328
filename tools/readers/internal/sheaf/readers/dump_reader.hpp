#pragma once

#include <sheaf/core/base/net_guid.hpp>
#include <sheaf/core/base/net_mode.hpp>
#include <sheaf/core/base/value.hpp>
#include <sheaf/readers/export.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail {

struct DumpedObject {
    std::string kind;
    std::string class_name;
    std::string path;
    NetGuid outer;
    NetGuid collection;
    Value::Record properties;
};

/// A state dump, read back.
struct StateDump {
    std::string client;  ///< A proxy's name.
    std::uint64_t tick = 0;
    bool is_replay = false;  ///< Then it should hold all that the server has, and needs no view.
    std::map<NetGuid, DumpedObject> objects;
    std::map<std::string, std::set<NetGuid>, std::less<>> views;
};

/// On a mistake, which another role than `role` is too, it gives nothing and sets `error` to one line that names it.
[[nodiscard]] SHEAF_READERS_API std::optional<StateDump> read_dump(std::string_view text, NetRole role,
                                                                   std::string& error);

/// How the client's dump differs from what the server's says that `client.client` should hold, a sentence each.
SHEAF_READERS_API std::vector<std::string> compare_dumps(const StateDump& server, const StateDump& client);
/// How a client's dump differs from the server's, a sentence each. Empty if they are equal.
/// An empty `client_name` means the one in the client's dump. A dump that cannot be read is a difference too.
SHEAF_READERS_API std::vector<std::string> compare_dumps(std::string_view server_dump, std::string_view client_dump,
                                                         std::string_view client_name = {});

}  // namespace sheaf::detail
