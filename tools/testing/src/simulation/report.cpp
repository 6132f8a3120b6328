#include "simulation/report.hpp"

#include "simulation/receipt_book.hpp"

#include <sheaf/core/base/log.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace sheaf::detail::simulation {
namespace {

std::string receivers_of(const testing::Receipt& receipt) {
    if (receipt.run + receipt.refused > 0) {
        const std::string refused = receipt.refused > 0 ? fmt::format(", {} refused", receipt.refused) : "";
        return fmt::format("the server: {} run{}", receipt.run, refused);
    }
    std::string receivers;
    const auto add = [&](const std::string& who) { receivers += (receivers.empty() ? "" : ", ") + who; };
    if (receipt.by_owner) add("owner");
    std::ranges::for_each(receipt.by_groups, add);
    if (receipt.by_others) add("others");
    return receivers.empty() ? "nobody" : receivers;
}

std::string counted(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

void Report::print(const std::string& line) {
    const std::string safe = printable(line);
    result_.report += safe + '\n';
    if (options_.print) options_.print(safe);
}

void Report::add_match(const Outcome& outcome) {
    ++result_.seeds;
    for (std::size_t i = 0; i < total_.activity.size(); ++i) total_.activity[i] += outcome.activity[i];
    for (const auto& [member, receipt] : outcome.receipts) merge(total_.receipts[member], receipt);
}

void Report::add_failure(testing::SimulationFailure failure, const std::string& remark) {
    print(remark);
    for (std::size_t i = 0; i < failure.steps.size(); ++i) print(fmt::format("  {:3}. {}", i + 1, failure.steps[i]));
    if (!failure.folder.empty()) {
        print("  test: " + failure.folder + "/replay_test.cpp");
        print("  traces and logs: " + failure.folder);
    }
    print({});
    result_.failures.push_back(std::move(failure));
}

void Report::print_receipts() {
    if (total_.receipts.empty()) return;
    std::size_t member_width = std::string_view("Member").size();
    std::size_t declaration_width = std::string_view("Declared as").size();
    for (const auto& [member, receipt] : total_.receipts) {
        member_width = std::max(member_width, member.size());
        declaration_width = std::max(declaration_width, receipt.declaration.size());
    }
    const auto print_row = [&](std::string_view member, std::string_view declaration, std::string_view receivers) {
        print(fmt::format("{:{}}  {:{}}  {}", member, member_width, declaration, declaration_width, receivers));
    };
    print_row("Member", "Declared as", "Received by");
    for (const auto& [member, receipt] : total_.receipts) print_row(member, receipt.declaration, receivers_of(receipt));
    print({});
}

testing::SimulationResult Report::finish() && {
    for (const std::string& note : notes_) print("note: " + note);
    std::string activity;
    for (std::size_t i = 0; i < activity_names.size(); ++i)
        activity += fmt::format("{}{}: {}", i == 0 ? "" : ", ", activity_names[i], total_.activity[i]);
    print(activity);
    print(counted(result_.seeds, "seed") + ", " + counted(result_.failures.size(), "failure"));
    for (auto& [member, receipt] : total_.receipts) result_.receipts.push_back(std::move(receipt));
    return std::move(result_);
}

}  // namespace sheaf::detail::simulation
