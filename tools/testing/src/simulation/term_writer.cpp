#include "simulation/term_writer.hpp"

#include <fmt/format.h>

#include <utility>

namespace sheaf::detail::simulation {
namespace {

class TermWriter final : public ValueWriter {
public:
    explicit TermWriter(FunctionRef<Term(const AnchorPtr&)> name_target) : name_target_(name_target) {}

    [[nodiscard]] Term take_result() { return std::move(open_.front().items.at(0)); }

    void boolean(bool value) override { add_word(value); }
    void integer(std::int64_t value, unsigned /*bits*/) override { add_word(value); }
    void natural(std::uint64_t value, unsigned /*bits*/) override { add_word(value); }
    void real32(float value) override { add_word(value); }
    void real64(double value) override { add_word(value); }
    void text(std::string_view value) override { add({Term::Kind::text, std::string(value)}); }
    void reference(const AnchorPtr& target) override { add(name_target_(target)); }
    void row(const TableRow* entry) override { entry != nullptr ? text(path_of(entry)) : add_word("null"); }
    void presence(bool present) override {
        if (!present) add_word("none");
    }
    void size(std::size_t /*count*/) override { open_.back().kind = Term::Kind::list; }
    void name(std::string_view member) override { next_name_ = member; }

    void open(Group group) override {
        open_.push_back({.kind = group == Group::tuple ? Term::Kind::tuple : Term::Kind::record,
                         .name = std::exchange(next_name_, {})});
    }
    void close() override {
        Term group = std::move(open_.back());
        open_.pop_back();
        open_.back().items.push_back(std::move(group));
    }

private:
    void add(Term term) {
        term.name = std::exchange(next_name_, {});
        open_.back().items.push_back(std::move(term));
    }
    void add_word(const auto& value) { add({Term::Kind::word, fmt::format("{}", value)}); }

    FunctionRef<Term(const AnchorPtr&)> name_target_;
    std::vector<Term> open_{Term()};
    std::string next_name_;
};

}  // namespace

Term to_term(const ValueType& type, const void* value, FunctionRef<Term(const AnchorPtr&)> name_target) {
    TermWriter writer(name_target);
    type.write(writer, value);
    return writer.take_result();
}

}  // namespace sheaf::detail::simulation
