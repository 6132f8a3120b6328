#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail::simulation {

/// A call's arguments, or one of them, as a step spells it: `(-1, "axe", <ada's Hero>, {speed: nan}, [none, 2])`.
struct Term {
    enum class Kind : std::uint8_t {
        word,    ///< A number, `true`, `false`, `none` for an empty optional, `null` or `destroyed`.
        text,    ///< A long one of one repeated byte is spelled `"a"*5000`.
        object,  ///< By its label from `ObjectNames`.
        tuple,
        record,
        list,
    };

    Kind kind = Kind::tuple;
    std::string content{};
    std::string name{};  ///< Of a struct's member. It is only for the reader's eye.
    std::vector<Term> items{};

    [[nodiscard]] bool is_group() const { return kind >= Kind::tuple; }
    bool operator==(const Term&) const = default;
};

/// One line of printable ASCII.
[[nodiscard]] std::string spell(const Term& term);
/// Reads the term that `text` starts with, and removes it from `text`. Nothing if it is malformed.
[[nodiscard]] std::optional<Term> take_term(std::string_view& text);

}  // namespace sheaf::detail::simulation
