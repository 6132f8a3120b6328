#pragma once

#include "simulation/outcome.hpp"
#include "simulation/receipt_book.hpp"

#include <sheaf/core/detail/test_hooks.hpp>

#include <string>
#include <vector>

namespace sheaf::detail::simulation {

/// Hears one side's engine. It keeps a match's first failure, and passes receipts on.
class SideWatch final : public EngineObserver {
public:
    /// `side` is `the server`, or `ada's client`.
    SideWatch(std::string side, std::vector<Finding>& findings, ReceiptBook& receipts);

    /// Runs a step of that side. Whatever goes wrong in it becomes a finding.
    void run(FunctionRef<void()> step);
    /// `cause` tells one bug from another, once any numbers in it are left out.
    void report(FailureKind kind, const std::string& cause, const std::string& line);

    void on_exception(const Object& object, std::string_view callback, const std::string& line) override;
    void on_invariant_broken(const Object& object, const std::string& name, const std::string& line) override;
    void on_property_received(const Object& object, const Property& property) override;
    void on_call_run(const Object& object, const Rpc& rpc) override;
    void on_call_validated(const Object& object, const Rpc& rpc, const Connection* caller, bool is_valid) override;

private:
    std::string side_;
    std::vector<Finding>& findings_;
    ReceiptBook& receipts_;
};

}  // namespace sheaf::detail::simulation
