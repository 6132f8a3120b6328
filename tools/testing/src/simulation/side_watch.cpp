#include "simulation/side_watch.hpp"

#include <sheaf/core/base/log.hpp>
#include <sheaf/core/object/class.hpp>

#include <exception>
#include <utility>

namespace sheaf::detail::simulation {

SideWatch::SideWatch(std::string side, std::vector<Finding>& findings, ReceiptBook& receipts)
    : side_(std::move(side)), findings_(findings), receipts_(receipts) {}

void SideWatch::run(FunctionRef<void()> step) {
    try {
        step();
    } catch (const std::exception& error) {
        // One from before this watch was attached comes out of the first step, with the log's words.
        const std::string line = error.what();
        const std::size_t threw = line.find(" threw: ");
        report(threw != std::string::npos ? FailureKind::exception : FailureKind::error, line.substr(0, threw), line);
    } catch (...) {
        report(FailureKind::exception, {}, "the game threw something that is no std::exception");
    }
}

void SideWatch::report(FailureKind kind, const std::string& cause, const std::string& line) {
    if (!findings_.empty()) return;
    constexpr std::size_t longest_line = 600;
    std::string signature = printable(cause.substr(0, longest_line));
    std::erase_if(signature, [](char c) { return c >= '0' && c <= '9'; });
    const std::string excerpt = printable(line.substr(0, longest_line)) + (line.size() > longest_line ? "..." : "");
    findings_.push_back({kind, std::move(signature), "on " + side_ + ", " + excerpt});
}

void SideWatch::on_exception(const Object& object, std::string_view callback, const std::string& line) {
    report(FailureKind::exception, object.type().class_name() + "." + std::string(callback), line);
}

void SideWatch::on_invariant_broken(const Object& object, const std::string& name, const std::string& line) {
    report(FailureKind::invariant, object.type().class_name() + "." + name, line);
}

void SideWatch::on_property_received(const Object& object, const Property& property) {
    receipts_.note_property(object, property);
}

void SideWatch::on_call_run(const Object& object, const Rpc& rpc) {
    if (!object.has_authority()) receipts_.note_call(object, rpc);
}

void SideWatch::on_call_validated(const Object& object, const Rpc& rpc, const Connection* caller, bool is_valid) {
    if (caller != nullptr) receipts_.note_server_call(object, rpc, is_valid);
}

}  // namespace sheaf::detail::simulation
