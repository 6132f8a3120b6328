#include "save/saved_reader.hpp"

#include "world/engine_parts.hpp"

#include <sheaf/core/detail/table_data.hpp>
#include <sheaf/core/object/class.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

namespace sheaf::detail {

const Class* find_saved_class(const Engine& engine, std::string_view name) {
    if (const Class* type = engine.find_class(name)) return type;
    const std::vector<Class*>& classes = engine.parts().classes.classes();
    const auto renamed = std::ranges::find_if(
        classes, [&](const Class* type) { return std::ranges::count(type->info().former_names, name) > 0; });
    return renamed != classes.end() ? *renamed : nullptr;
}

SavedValue* SavedReader::take() {
    SavedValue* value = std::exchange(pending_, nullptr);
    if (failed()) return nullptr;
    if (value == nullptr && !frames_.empty()) {
        std::vector<SavedValue>& items = frames_.back().group->items;
        std::size_t& next = frames_.back().next_unnamed;
        while (next < items.size() && !items[next].name.empty()) ++next;
        if (next < items.size()) value = &items[next++];
    }
    if (value == nullptr)
        fail("it has too few parts");
    else
        value->use = SavedValue::Use::read;
    return value;
}

SavedValue* SavedReader::take(SavedValue::Kind kind, std::string_view expected) {
    SavedValue* value = take();
    if (value == nullptr || value->kind == kind) return value;
    fail("it is not " + std::string(expected));
    return nullptr;
}

template <class Number>
Number SavedReader::take_number(Number min, Number max) {
    const SavedValue* saved = take();
    if (saved == nullptr) return 0;
    const auto convert = [&]<class From>(const From& number) -> std::optional<Number> {
        if constexpr (!std::is_arithmetic_v<From> || std::is_same_v<From, bool>) {
            return std::nullopt;
        } else if constexpr (std::is_floating_point_v<Number>) {
            const auto real = static_cast<double>(number);
            return std::isfinite(real) && std::abs(real) > max ? std::nullopt
                                                               : std::optional(static_cast<Number>(number));
        } else if constexpr (std::is_integral_v<From>) {
            return std::cmp_less(number, min) || std::cmp_greater(number, max)
                       ? std::nullopt
                       : std::optional(static_cast<Number>(number));
        } else {
            const bool fits = std::abs(number) < 0x1p53 && number == std::trunc(number) &&
                              number >= static_cast<double>(min) && number <= static_cast<double>(max);
            return fits ? std::optional(static_cast<Number>(number)) : std::nullopt;
        }
    };
    const bool is_number = saved->kind >= SavedValue::Kind::integer && saved->kind <= SavedValue::Kind::real64;
    std::optional<Number> number;
    if (saved->kind == SavedValue::Kind::real32)
        number = convert(std::bit_cast<float>(static_cast<std::uint32_t>(saved->number)));
    else if (is_number)
        number = std::visit(convert, to_value(*saved).data);
    if (!number) fail(is_number ? "its number does not fit the new type" : "it is not a number");
    return number.value_or(0);
}

bool SavedReader::boolean() {
    const SavedValue* value = take(SavedValue::Kind::boolean, "a bool");
    return value != nullptr && value->number != 0;
}

std::int64_t SavedReader::integer(unsigned bits) {
    const std::int64_t max = std::numeric_limits<std::int64_t>::max() >> (64 - bits);
    return take_number(-max - 1, max);
}

std::uint64_t SavedReader::natural(unsigned bits) {
    return take_number(std::uint64_t{0}, std::numeric_limits<std::uint64_t>::max() >> (64 - bits));
}

float SavedReader::real32() {
    return take_number(std::numeric_limits<float>::lowest(), std::numeric_limits<float>::max());
}

double SavedReader::real64() {
    return take_number(std::numeric_limits<double>::lowest(), std::numeric_limits<double>::max());
}

std::string SavedReader::text() {
    const SavedValue* value = take(SavedValue::Kind::text, "text");
    return value != nullptr ? value->text : std::string();
}

std::string SavedReader::class_name(const ClassKey& /*base*/, bool /*is_soft*/) {
    std::string name = text();
    const Class* type = find_saved_class(engine_, name);
    return type != nullptr ? type->class_name() : name;
}

AnchorPtr SavedReader::reference() {
    SavedValue* value = take();
    if (value == nullptr) return {};
    if (value->kind == SavedValue::Kind::class_reference) {
        const Class* type = find_saved_class(engine_, value->text);
        if (type == nullptr) value->use = SavedValue::Use::unresolved;
        return AnchorPtr::of(type);
    }
    if (value->kind != SavedValue::Kind::reference) fail("it is not a reference");
    return failed() || value->number == 0 ? AnchorPtr() : target_of_(value->number);
}

const TableRow* SavedReader::row(const std::type_info& type) {
    SavedValue* value = take(SavedValue::Kind::row, "a table's row");
    if (value == nullptr || value->text.empty()) return nullptr;
    const Result<const TableRow*> found = find_row(engine_, type, value->text);
    if (!found) value->use = SavedValue::Use::unresolved;
    return found ? *found : nullptr;
}

bool SavedReader::presence() {
    SavedValue* value = take();
    if (value == nullptr) return false;
    if (value->kind == SavedValue::Kind::none && optionals_++ >= value->number) {
        optionals_ = 0;
        return false;
    }
    pending_ = value;
    return true;
}

std::size_t SavedReader::size() {
    const SavedValue* count = take(SavedValue::Kind::size, "a list");
    if (count == nullptr) return 0;
    if (!frames_.empty() && count->number < frames_.back().group->items.size())
        return static_cast<std::size_t>(count->number);
    fail("its list is cut short");
    return 0;
}

void SavedReader::open(Group /*group*/) {
    frames_.push_back({take(SavedValue::Kind::group, "a struct or a list")});
}

bool SavedReader::name(std::string_view member) {
    if (failed() || frames_.empty()) return true;
    Frame& frame = frames_.back();
    // The search goes on from the last member, since a struct may write one name several times.
    const std::size_t count = frame.group->items.size();
    for (std::size_t step = 0; step < count; ++step) {
        const std::size_t index = (frame.next_named + step) % count;
        if (frame.group->items[index].name != member) continue;
        pending_ = &frame.group->items[index];
        frame.next_named = index + 1;
        return true;
    }
    return false;
}

bool SavedReader::has_key(std::string_view key) const {
    return !failed() && !frames_.empty() && std::ranges::count(frames_.back().group->items, key, &SavedValue::name) > 0;
}

void SavedReader::close() {
    const Frame frame = frames_.back();
    frames_.pop_back();
    if (failed()) return;
    if (std::ranges::any_of(std::span(frame.group->items).subspan(frame.next_unnamed), &std::string::empty,
                            &SavedValue::name))
        fail("it has too many parts");
}

void SavedReader::fail(std::string_view reason) {
    if (!error_) error_ = reason;
}

}  // namespace sheaf::detail
