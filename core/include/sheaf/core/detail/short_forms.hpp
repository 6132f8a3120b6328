#pragma once

#include <sheaf/core/detail/cereal_types.hpp>

// Short spellings, in files, of the standard types that cereal saves as structs: `250` for `{ count = 250 }`.
namespace sheaf::detail {

template <class T>
constexpr std::size_t short_form_count() {
    if constexpr (is_instance<T, std::variant>)
        return std::variant_size_v<T>;
    else if constexpr (is_bitset<T>)
        return 2;
    else if constexpr (is_instance<T, std::chrono::duration> || is_instance<T, std::chrono::time_point> ||
                       is_instance<T, std::atomic> || is_instance<T, std::unique_ptr> || is_adaptor<T>)
        return 1;
    else
        return 0;
}

// In each of these, `read` reads one whole value of any type.

template <class Count, class Period>
void read_short_form(FileReader&, std::chrono::duration<Count, Period>& value, std::size_t, const auto& read) {
    Count count{};
    read(count);
    value = std::chrono::duration<Count, Period>(count);
}

template <class Clock, class Duration>
void read_short_form(FileReader&, std::chrono::time_point<Clock, Duration>& value, std::size_t, const auto& read) {
    Duration since_epoch = value.time_since_epoch();
    read(since_epoch);
    value = std::chrono::time_point<Clock, Duration>(since_epoch);
}

template <class T>
void read_short_form(FileReader&, std::atomic<T>& value, std::size_t, const auto& read) {
    T content = value.load();
    read(content);
    value.store(content);
}

template <class Adaptor>
    requires is_adaptor<Adaptor>
void read_short_form(FileReader&, Adaptor& value, std::size_t, const auto& read) {
    typename Adaptor::container_type elements;
    read(elements);
    if constexpr (is_instance<Adaptor, std::priority_queue>)
        value = Adaptor({}, std::move(elements));
    else
        value = Adaptor(std::move(elements));
}

template <class T, class Deleter>
void read_short_form(FileReader& in, std::unique_ptr<T, Deleter>& value, std::size_t, const auto& read) {
    value.reset(in.presence() ? make_pointee<std::remove_const_t<T>>(read).release() : nullptr);
}

template <class... Alternatives>
void read_short_form(FileReader&, std::variant<Alternatives...>& value, std::size_t form, const auto& read) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        ((form == Index ? read(value.template emplace<Index>()) : void()), ...);
    }(std::index_sequence_for<Alternatives...>());
}

template <std::size_t Bits>
void read_short_form(FileReader& in, std::bitset<Bits>& value, std::size_t form, const auto& /*read*/) {
    if (form == 1) {
        value = in.natural(static_cast<unsigned>(std::clamp<std::size_t>(Bits, 1, 64)));
    } else if (const std::string digits = in.text();
               digits.size() <= Bits && digits.find_first_not_of("01") == std::string::npos) {
        value = std::bitset<Bits>(digits);
    } else {
        in.fail("expected at most " + std::to_string(Bits) + " digits, each 0 or 1");
    }
}

}  // namespace sheaf::detail
