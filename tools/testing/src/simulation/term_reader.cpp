#include "simulation/term_reader.hpp"

#include <sheaf/core/detail/table_data.hpp>
#include <sheaf/os/os.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

namespace sheaf::detail::simulation {

TermReader::TermReader(std::span<const Term> terms, const Engine& engine, Resolver resolve)
    : open_{terms}, engine_(engine), resolve_(std::move(resolve)) {}

std::string TermReader::problem() const {
    return failed() || open_.front().empty() ? problem_ : "there are too many values";
}

void TermReader::fail(std::string_view reason) {
    if (!failed()) problem_ = reason;
}

void TermReader::reject(const Term* term, std::string_view expected) {
    if (term != nullptr) fail(fmt::format("{} is not {}", spell(*term), expected));
}

const Term* TermReader::take(std::string_view expected) {
    std::span<const Term>& rest = open_.back();
    if (rest.empty()) fail(fmt::format("{} is missing", expected));
    if (failed()) return nullptr;
    return std::exchange(rest, rest.subspan(1)).data();
}

bool TermReader::take_if_word(std::string_view word) {
    const std::span<const Term> rest = open_.back();
    return !rest.empty() && rest[0].kind == Term::Kind::word && rest[0].content == word && take(word) != nullptr;
}

bool TermReader::boolean() {
    if (take_if_word("true")) return true;
    if (!take_if_word("false")) reject(take("a bool"), "true or false");
    return false;
}

template <class Number>
Number TermReader::whole_number(Number least, Number most) {
    const Term* term = take("a whole number");
    if (term != nullptr && term->kind == Term::Kind::word) {
        Number number = 0;
        const char* const last = term->content.data() + term->content.size();
        const auto [end, error] = std::from_chars(term->content.data(), last, number);
        if (error == std::errc() && end == last && number >= least && number <= most) return number;
    }
    reject(term, fmt::format("a whole number from {} to {}", least, most));
    return 0;
}

std::int64_t TermReader::integer(unsigned bits) {
    const std::int64_t most = std::numeric_limits<std::int64_t>::max() >> (64 - bits);
    return whole_number(-most - 1, most);
}

std::uint64_t TermReader::natural(unsigned bits) {
    return whole_number<std::uint64_t>(0, std::numeric_limits<std::uint64_t>::max() >> (64 - bits));
}

float TermReader::real32() {
    // The shortest spelling of the largest float is a little above it.
    constexpr double most = std::numeric_limits<float>::max();
    const double number = real64();
    return static_cast<float>(std::isfinite(number) ? std::clamp(number, -most, most) : number);
}

double TermReader::real64() {
    if (take_if_word("nan")) return std::numeric_limits<double>::quiet_NaN();
    if (take_if_word("inf")) return std::numeric_limits<double>::infinity();
    if (take_if_word("-inf")) return -std::numeric_limits<double>::infinity();
    const Term* term = take("a number");
    if (term != nullptr && term->kind == Term::Kind::word) {
        std::string_view digits = term->content;
        if (const std::optional<double> number = os::take_real(digits); number && digits.empty()) return *number;
    }
    reject(term, "a number");
    return 0;
}

std::string TermReader::text() {
    const Term* term = take("a string");
    if (term != nullptr && term->kind == Term::Kind::text) return term->content;
    reject(term, "a string");
    return {};
}

AnchorPtr TermReader::reference() {
    if (take_if_word("null")) return {};
    const Term* term = take("a reference");
    if (term == nullptr) return {};
    if (term->kind != Term::Kind::object && (term->kind != Term::Kind::word || term->content != "destroyed")) {
        reject(term, "a reference");
        return {};
    }
    std::optional<AnchorPtr> target = resolve_(*term);
    lacks_object_ = lacks_object_ || !target;
    return target.value_or(AnchorPtr());
}

const TableRow* TermReader::row(const std::type_info& type) {
    if (take_if_word("null")) return nullptr;
    const Result<const TableRow*> found = find_row(engine_, type, text());
    if (!found) fail(found.error());
    return found ? *found : nullptr;
}

bool TermReader::presence() {
    return !failed() && !take_if_word("none");
}

std::size_t TermReader::size() {
    return failed() ? 0 : open_.back().size();
}

void TermReader::open(Group /*group*/) {
    const Term* term = take("a group in brackets");
    if (term != nullptr && !term->is_group()) reject(term, "a group in brackets");
    open_.push_back(failed() ? std::span<const Term>() : std::span(term->items));
}

void TermReader::close() {
    if (!open_.back().empty()) fail("there are too many values");
    if (open_.size() > 1) open_.pop_back();
}

}  // namespace sheaf::detail::simulation
