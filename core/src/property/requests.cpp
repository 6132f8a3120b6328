#include "base/same_type.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/requests.hpp>
#include <sheaf/core/detail/run_callback.hpp>

#include <utility>

namespace sheaf::detail {

void RequestState::deliver() {
    is_delivered_ = true;
    callbacks_.visit([this](Callback& callback) {
        callback.cancelled = true;
        run(callback);
    });
}

Subscription RequestState::add(const Object* listener, Callback* callback) {
    Subscription subscription = callbacks_.add(listener, callback);
    if (is_delivered_) deliver();
    return subscription;
}

void Requests::add_sent(std::uint64_t id, const std::type_info& answer_method, std::shared_ptr<RequestState> state) {
    sent_[id] = {&answer_method, std::move(state)};
}

void Requests::set_answer(std::uint64_t id, const std::type_info& method, void* answer) {
    const auto sent = sent_.find(id);
    if (sent == sent_.end() || !is_same_type(*sent->second.answer_method, method)) return;
    sent->second.state->set_answer(answer);
    add_answered(sent_.extract(sent).mapped().state);
}

void Requests::fail(std::uint64_t id, const std::string& error) {
    const auto sent = sent_.extract(id);
    if (!sent) return;
    sent.mapped().state->set_error(error);
    add_answered(sent.mapped().state);
}

void Requests::fail_all(const std::string& error) {
    while (!sent_.empty()) fail(sent_.begin()->first, error);
}

void Requests::deliver(const Engine& engine, const std::vector<std::shared_ptr<RequestState>>& answered) {
    for (const std::shared_ptr<RequestState>& state : answered)
        run_callback(engine, "a handler of an answer", [&] { state->deliver(); });
}

Requests& requests_of(const Engine& engine) {
    return engine.parts().requests;
}

void receive_answer(Object& object, const std::type_info& method, std::uint64_t id, void* answer) {
    requests_of(object.engine()).set_answer(id, method, answer);
}

}  // namespace sheaf::detail
