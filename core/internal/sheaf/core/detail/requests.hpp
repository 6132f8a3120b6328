#pragma once

#include <sheaf/core/detail/request.hpp>

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace sheaf {
class Engine;
}

namespace sheaf::detail {

/// The error of a request whose handler has not run.
[[nodiscard]] inline std::string refusal_of_request(std::string_view reason) {
    return "the request was refused: " + std::string(reason);
}

/// One engine's requests, from when they are made until their answers are delivered.
class SHEAF_CORE_API Requests {
public:
    Requests() = default;
    Requests(const Requests&) = delete;
    Requests& operator=(const Requests&) = delete;

    /// The request has been sent under that id. `answer_method` identifies the RPC that may answer it.
    void add_sent(std::uint64_t id, const std::type_info& answer_method, std::shared_ptr<RequestState> state);
    [[nodiscard]] bool has_unanswered() const { return !sent_.empty(); }
    /// The request has its answer already.
    void add_answered(std::shared_ptr<RequestState> state) { answered_.push_back(std::move(state)); }

    // These three ignore an id that awaits no such answer, since it comes from a peer.
    void set_answer(std::uint64_t id, const std::type_info& method, void* answer);
    void fail(std::uint64_t id, const std::string& error);
    void fail_all(const std::string& error);

    /// Runs the callbacks of the answers that have come. Those of requests that they make wait for the next call.
    void deliver(const Engine& engine) {
        if (!answered_.empty()) deliver(engine, take_answered());
    }
    /// The same in two steps, for a caller that has other callbacks to run in between.
    [[nodiscard]] std::vector<std::shared_ptr<RequestState>> take_answered() { return std::exchange(answered_, {}); }
    static void deliver(const Engine& engine, const std::vector<std::shared_ptr<RequestState>>& answered);

private:
    struct Sent {
        const std::type_info* answer_method = nullptr;
        std::shared_ptr<RequestState> state;
    };

    std::map<std::uint64_t, Sent> sent_;
    std::vector<std::shared_ptr<RequestState>> answered_;
};

[[nodiscard]] SHEAF_CORE_API Requests& requests_of(const Engine& engine);

}  // namespace sheaf::detail
