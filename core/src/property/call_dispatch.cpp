#include "base/raise.hpp"
#include "base/same_type.hpp"
#include "base/scope_exit.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/connection_access.hpp>
#include <sheaf/core/detail/requests.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/detail/test_hooks.hpp>
#include <sheaf/core/world/game_instance.hpp>

namespace sheaf::detail {
namespace {

constexpr const char* not_the_owner = "this client does not own the actor";
constexpr const char* not_replicated = "the object does not replicate";
constexpr const char* refused_by_validator = "its validator refused the arguments";

const Rpc* find_rpc(const Object& object, const std::type_info& method) {
    const std::vector<Rpc>& rpcs = object.type().info().rpcs;
    // Within one shared library the addresses are equal. Across libraries, the slower comparison by name is needed.
    for (const Rpc& rpc : rpcs) {
        if (rpc.method == &method) return &rpc;
    }
    for (const Rpc& rpc : rpcs) {
        if (is_same_type(*rpc.method, method)) return &rpc;
    }
    return nullptr;
}

const Actor* enclosing_actor(const Object& object) {
    const auto* actor = cast<Actor>(&object);
    return actor != nullptr ? actor : object.find_outer<Actor>();
}

Connection* local_connection(const Object& object) {
    const GameInstance* game = object.engine().game();
    if (game == nullptr) return nullptr;
    auto* oldest = game->find_inner<Connection>();
    if (oldest == nullptr || !oldest->is_local()) return nullptr;
    return &ConnectionAccess::caller_for(*oldest, enclosing_actor(object));
}

CallResult refuse_call(const Object& object, const Rpc& rpc, std::string_view reason) {
    if (NetDriver* driver = driver_of(object))
        driver->call_refused(object, rpc, reason);
    else
        object.log().warn(fmt::format("{}.{} was refused: {}", object.path(), rpc.name, reason));
    return CallResult::refused;
}

void report_thrown(const Object& object, const Rpc& rpc) {
    if (NetDriver* driver = driver_of(object)) driver->call_threw(object, rpc);
}

CallResult send_remotely(Object& object, const Rpc& rpc, const void* arguments, Connection* target) {
    NetDriver* driver = driver_of(object);
    if (driver == nullptr || !object.is_replicated()) return refuse_call(object, rpc, not_replicated);
    return driver->send_call(object, rpc, arguments, target);
}

bool client_may_call(const Object& object, const Rpc& rpc) {
    const Actor* actor = enclosing_actor(object);
    return rpc.open_to_all || (actor != nullptr && actor->is_locally_owned());
}

/// Gives the id under which it was sent.
Result<std::uint64_t> send_request(Object& object, const Rpc& rpc, const void* arguments) {
    NetDriver* driver = driver_of(object);
    if (object.is_destroying()) return Error{"its object is gone"};
    if (!client_may_call(object, rpc)) return Error{not_the_owner};
    if (driver == nullptr || !object.is_replicated()) return Error{not_replicated};
    return driver->send_request(object, rpc, arguments);
}

CallResult call_server(Object& object, const Rpc& rpc, const void* arguments) {
    if (object.has_authority()) {
        const bool accepted = run_server_call(object, rpc, arguments, local_connection(object));
        return accepted ? CallResult::queued : refuse_call(object, rpc, refused_by_validator);
    }
    if (!client_may_call(object, rpc)) return refuse_call(object, rpc, not_the_owner);
    return send_remotely(object, rpc, arguments, nullptr);
}

CallResult call_clients(Object& object, const Rpc& rpc, const void* arguments, Connection* target) {
    if (!object.has_authority()) return refuse_call(object, rpc, "only the authority can call clients");
    if (target == nullptr && rpc.kind == RpcKind::client) {
        if (const Actor* actor = enclosing_actor(object)) target = actor->owning_connection();
        if (target == nullptr) return refuse_call(object, rpc, "the actor has no owning connection");
    }
    if (target != nullptr && !target->is_local()) return send_remotely(object, rpc, arguments, target);

    if (target == nullptr && object.is_replicated() && driver_of(object) != nullptr) {
        const CallResult result = send_remotely(object, rpc, arguments, nullptr);
        if (result != CallResult::queued) return result;
    }
    run_call(object, rpc, arguments);
    return CallResult::queued;
}

}  // namespace

CallResult dispatch_call(Object& object, const std::type_info& method, const void* arguments, Connection* target) {
    const Rpc* found = find_rpc(object, method);
    if (found == nullptr) {
        raise<std::logic_error>("{}: call() was given a method that describe() does not list as an RPC",
                                object.type().class_name());
    }
    const Rpc& rpc = *found;
    if (rpc.kind != RpcKind::server) return call_clients(object, rpc, arguments, target);
    if (target != nullptr) {
        raise<std::logic_error>("{}.{} is a server RPC, so it cannot be called on a connection",
                                object.type().class_name(), rpc.name);
    }
    return call_server(object, rpc, arguments);
}

void dispatch_request(Object& object, const std::type_info& method, const void* arguments,
                      std::shared_ptr<RequestState> state) {
    const Rpc* rpc = find_rpc(object, method);
    if (rpc == nullptr) {
        raise<std::logic_error>("{}: request() was given a method that describe() does not list with server_request",
                                object.type().class_name());
    }
    Requests& requests = requests_of(object.engine());
    const Engine& engine = object.engine();
    if (engine.parts().is_shutting_down && engine.net_mode() != NetMode::dedicated_server && object.has_authority()) {
        // The local player has logged out, and the handler relies on `caller`.
        state->set_error("the game has ended");
    } else if (object.has_authority() && !object.is_destroying()) {
        rpc->answer().type->with_temporary([&](void* answer) {
            if (!run_server_call(object, *rpc, arguments, local_connection(object), answer))
                refuse_call(object, *rpc, refused_by_validator);
            state->set_answer(answer);
        });
    } else if (const Result<std::uint64_t> id = send_request(object, *rpc, arguments)) {
        return requests.add_sent(*id, *rpc->answer().method, std::move(state));
    } else {
        refuse_call(object, *rpc, id.error());
        state->set_error(refusal_of_request(id.error()));
    }
    requests.add_answered(std::move(state));
}

void run_call(Object& object, const Rpc& rpc, const void* arguments) {
    if (EngineObserver* observer = object.engine().parts().observer) observer->on_call_run(object, rpc);
    if (!run_callback(object, rpc.name, [&] { rpc.run(object, arguments); })) report_thrown(object, rpc);
}

bool run_server_call(Object& object, const Rpc& rpc, const void* arguments, Connection* caller, void* answer) {
    Connection*& current = object.engine().parts().caller;
    const ScopeExit restore([&current, previous = std::exchange(current, caller)] { current = previous; });
    bool is_valid = rpc.validate == nullptr;
    if (!is_valid) run_callback(object, rpc.name, [&] { is_valid = rpc.validate(object, arguments); });
    if (EngineObserver* observer = object.engine().parts().observer)
        observer->on_call_validated(object, rpc, caller, is_valid);
    if (rpc.request == nullptr) {
        if (is_valid) run_call(object, rpc, arguments);
    } else if (!is_valid) {
        rpc.request->set_error(answer, refusal_of_request(refused_by_validator));
    } else if (!run_callback(object, rpc.name, [&] { rpc.request->run(object, arguments, answer); })) {
        report_thrown(object, rpc);
        // The exception's text stays in the server's log, since it was not written for players.
        rpc.request->set_error(answer, "the request failed: its handler threw an exception");
    }
    return is_valid;
}

}  // namespace sheaf::detail
