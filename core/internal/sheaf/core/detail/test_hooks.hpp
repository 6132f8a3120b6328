#pragma once

#include <sheaf/core/export.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf {

class Connection;
class Engine;
class Object;

// What `sheaf::testing` needs of an engine beyond its public interface.
namespace detail {

struct Property;
struct Rpc;

/// Hears what one engine receives, and what goes wrong in its gameplay. It must not change the game.
class EngineObserver {
public:
    /// `line` is what the log says of it.
    virtual void on_exception(const Object& object, std::string_view callback, const std::string& line) = 0;
    virtual void on_invariant_broken(const Object& object, const std::string& name, const std::string& line) = 0;

    /// On a client: a value that the server has sent, and not one that the client has reset by itself.
    virtual void on_property_received(const Object& object, const Property& property) = 0;
    /// Just before a call's method runs, on whichever side. It is not told of requests.
    virtual void on_call_run(const Object& object, const Rpc& rpc) = 0;
    /// On the authority, once the validator of a call or a request has decided.
    virtual void on_call_validated(const Object& object, const Rpc& rpc, const Connection* caller, bool is_valid) = 0;

protected:
    ~EngineObserver() = default;
};

/// Null detaches it.
SHEAF_CORE_API void set_observer(Engine& engine, EngineObserver* observer);
/// For replication. See `EngineObserver::on_property_received`.
SHEAF_CORE_API void note_sent_by_server(const Object& object, std::size_t property);

/// From now on each tick ends with a check of the invariants, as it does in a strict engine. A broken one is logged,
/// and `rethrow_reported` throws it.
SHEAF_CORE_API void check_invariants_from_now(Engine& engine);

/// The timers that may still fire. The cost is linear in their number.
[[nodiscard]] SHEAF_CORE_API std::size_t count_timers(const Engine& engine);
/// The names of the levels in the content folders, sorted.
[[nodiscard]] SHEAF_CORE_API std::vector<std::string> list_level_files(const Engine& engine);

}  // namespace detail
}  // namespace sheaf
