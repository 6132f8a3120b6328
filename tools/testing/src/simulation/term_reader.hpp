#pragma once

#include "simulation/term.hpp"

#include <sheaf/core/detail/value_io.hpp>

#include <functional>
#include <optional>
#include <span>

namespace sheaf {
class Engine;
}

namespace sheaf::detail::simulation {

/// Reads C++ values from terms.
class TermReader final : public ValueReader {
public:
    /// Gives the target of an object's label or of the word `destroyed`, or nothing if there is no such object now.
    using Resolver = std::function<std::optional<AnchorPtr>(const Term&)>;

    TermReader(std::span<const Term> terms, const Engine& engine, Resolver resolve);

    /// Empty unless the terms do not fit the type. Call it after the value is read.
    [[nodiscard]] std::string problem() const;
    /// Whether a reference was read as null because its object is not there.
    [[nodiscard]] bool lacks_object() const { return lacks_object_; }

    bool boolean() override;
    std::int64_t integer(unsigned bits) override;
    std::uint64_t natural(unsigned bits) override;
    float real32() override;
    double real64() override;
    std::string text() override;
    AnchorPtr reference() override;
    const TableRow* row(const std::type_info& type) override;
    bool presence() override;
    std::size_t size() override;
    void open(Group group) override;
    void close() override;
    void fail(std::string_view reason) override;
    [[nodiscard]] bool failed() const override { return !problem_.empty(); }

private:
    /// Null, and a failure, if the group has no more.
    const Term* take(std::string_view expected);
    bool take_if_word(std::string_view word);
    template <class Number>
    Number whole_number(Number least, Number most);
    void reject(const Term* term, std::string_view expected);

    /// What is left of each open group.
    std::vector<std::span<const Term>> open_;
    const Engine& engine_;
    Resolver resolve_;
    std::string problem_;
    bool lacks_object_ = false;
};

}  // namespace sheaf::detail::simulation
