#include "save/saved_value.hpp"

#include <sheaf/core/detail/value_tree.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <stdexcept>
#include <utility>

namespace sheaf::detail {
namespace {

using SavedKind = SavedValue::Kind;

/// The tags after those of `SavedValue::Kind`.
constexpr std::uint8_t name_tag = static_cast<std::uint8_t>(SavedKind::group) + 1;
constexpr std::uint8_t close_tag = name_tag + 1;

bool holds_text(SavedKind kind) {
    return kind >= SavedKind::text && kind != SavedKind::group;
}

/// Each function returns false at the first thing that is wrong.
class SavedDecoder {
public:
    explicit SavedDecoder(std::string_view& bytes) : rest_(bytes) {}

    bool take_value(SavedValue& value, std::size_t depth) {
        if (skip(name_tag) && !take_text(value.name)) return false;
        if (rest_.empty() || static_cast<std::uint8_t>(rest_.front()) >= name_tag) return false;
        value.kind = static_cast<SavedKind>(take_byte());
        if (value.kind != SavedKind::group)
            return holds_text(value.kind) ? take_text(value.text) : take_number(value.number);
        if (depth == max_saved_depth) return false;
        while (!skip(close_tag)) {
            if (!take_value(value.items.emplace_back(), depth + 1)) return false;
        }
        return true;
    }

private:
    std::uint8_t take_byte() {
        const auto byte = static_cast<std::uint8_t>(rest_.front());
        rest_.remove_prefix(1);
        return byte;
    }

    bool skip(std::uint8_t tag) {
        if (!rest_.starts_with(static_cast<char>(tag))) return false;
        rest_.remove_prefix(1);
        return true;
    }

    bool take_number(std::uint64_t& number) {
        for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
            const std::uint8_t byte = take_byte();
            number |= std::uint64_t{byte & 0x7fU} << shift;
            if (byte < 0x80) return true;
        }
        return false;
    }

    bool take_text(std::string& text) {
        std::uint64_t size = 0;
        if (!take_number(size) || size > rest_.size()) return false;
        text = rest_.substr(0, static_cast<std::size_t>(size));
        rest_.remove_prefix(text.size());
        return true;
    }

    std::string_view& rest_;
};

bool is_saved_list(const SavedValue& group) {
    return std::ranges::count(group.items, SavedKind::size, &SavedValue::kind) > 0;
}

bool names_nothing(const SavedValue& value) {
    return (value.kind == SavedKind::row || value.kind == SavedKind::reference) && value.number == 0 &&
           value.text.empty();
}

/// An item without a name is unread only if `keep_dropped_elements` has marked it.
bool is_dropped_element(const SavedValue& item) {
    return item.use == SavedValue::Use::unread && item.name.empty();
}

std::uint64_t count_read_elements(const SavedValue& list) {
    return std::ranges::find(list.items, SavedKind::size, &SavedValue::kind)->number -
           static_cast<std::uint64_t>(std::ranges::count_if(list.items, is_dropped_element));
}

/// Whether `fresh` has all that was read of `stored`.
bool is_unchanged(const SavedValue& fresh, const SavedValue& stored) {
    if (stored.use == SavedValue::Use::unresolved) return names_nothing(fresh);
    if (fresh.kind != stored.kind || fresh.number != stored.number || fresh.text != stored.text) return false;
    auto unnamed = fresh.items.begin();
    return std::ranges::all_of(stored.items, [&](const SavedValue& item) {
        if (item.use == SavedValue::Use::unread || item.name == "cereal_class_version") return true;
        const auto twin = std::ranges::find(item.name.empty() ? unnamed : fresh.items.begin(), fresh.items.end(),
                                            item.name, &SavedValue::name);
        if (twin == fresh.items.end()) return false;
        if (item.name.empty()) unnamed = std::next(twin);
        return item.kind == SavedKind::size ? twin->number == count_read_elements(stored) : is_unchanged(*twin, item);
    });
}

bool has_unresolved_parts(const SavedValue& value) {
    return value.use == SavedValue::Use::unresolved ||
           (value.use == SavedValue::Use::read && std::ranges::any_of(value.items, has_unresolved_parts));
}

constexpr std::size_t no_twin = ~std::size_t{0};

/// For each item of `stored` that was read, the index of the item of `fresh` that has come from it, if any.
std::vector<std::size_t> find_twins(const SavedValue& fresh, const SavedValue& stored) {
    const std::size_t count = fresh.items.size();
    // Elements may have been inserted or sorted. In a long list the search is short, which keeps the time linear.
    const std::size_t reach = std::min(count, std::max<std::size_t>(16, 100'000 / (stored.items.size() + 1)));
    const bool is_list = is_saved_list(stored);
    std::vector<std::size_t> twins(stored.items.size(), no_twin);
    std::vector<bool> is_taken(count);
    std::size_t next = 0;
    for (std::size_t index = 0; index < twins.size(); ++index) {
        const SavedValue& item = stored.items[index];
        if (item.use == SavedValue::Use::unread) continue;
        const bool is_element = is_list && item.name.empty() && item.kind != SavedKind::size;
        for (std::size_t step = 0; step < (is_element ? reach : count) && twins[index] == no_twin; ++step) {
            const std::size_t place = (next + step) % count;
            const SavedValue& twin = fresh.items[place];
            if (!is_taken[place] && twin.name == item.name && (!is_element || is_unchanged(twin, item)))
                twins[index] = place;
        }
        if (twins[index] == no_twin) continue;
        is_taken[twins[index]] = true;
        next = twins[index] + 1;
    }
    return twins;
}

}  // namespace

SavedValue* SavedValue::find_unread(std::string_view item_name) {
    const auto found = std::ranges::find_if(
        items, [&](const SavedValue& item) { return item.use == Use::unread && item.name == item_name; });
    return found != items.end() ? &*found : nullptr;
}

void SavedEncoder::flush() {
    bytes_.append(buffer_.data(), std::exchange(buffered_, 0));
}

void SavedEncoder::rewind(Mark mark) {
    flush();
    bytes_.resize(mark.size);
    depth_ = mark.depth;
}

void SavedEncoder::add_tag(std::uint8_t tag) {
    if (buffered_ == buffer_.size()) flush();
    buffer_.at(buffered_++) = static_cast<char>(tag);
}

void SavedEncoder::add_token(std::uint8_t tag, std::uint64_t number) {
    constexpr std::size_t longest_token = 11;
    if (buffer_.size() - buffered_ < longest_token) flush();
    char* next = buffer_.data() + buffered_;
    *next++ = static_cast<char>(tag);
    for (; number >= 0x80; number >>= 7U) *next++ = static_cast<char>(number | 0x80U);
    *next++ = static_cast<char>(number);
    buffered_ = static_cast<std::size_t>(next - buffer_.data());
}

void SavedEncoder::add_text(std::uint8_t tag, std::string_view text) {
    add_token(tag, text.size());
    if (depth_ == 0 || text.size() > buffer_.size() - buffered_) {
        flush();
        bytes_ += text;
    } else {
        buffered_ += text.copy(buffer_.data() + buffered_, text.size());
    }
}

void SavedEncoder::name(std::string_view name) {
    add_text(name_tag, name);
}

void SavedEncoder::put(SavedValue::Kind kind, std::uint64_t number) {
    add_token(static_cast<std::uint8_t>(kind), number);
    if (depth_ == 0) flush();
}

void SavedEncoder::put(SavedValue::Kind kind, std::string_view text) {
    add_text(static_cast<std::uint8_t>(kind), text);
}

void SavedEncoder::open() {
    if (++depth_ > max_saved_depth) throw std::length_error("it is nested too deep to be saved");
    add_tag(static_cast<std::uint8_t>(SavedKind::group));
}

void SavedEncoder::close() {
    add_tag(close_tag);
    if (--depth_ == 0) flush();
}

void SavedEncoder::put(const SavedValue& value) {
    if (!value.name.empty()) name(value.name);
    if (holds_text(value.kind)) return put(value.kind, value.text);
    if (value.kind != SavedKind::group) return put(value.kind, value.number);
    open();
    for (const SavedValue& item : value.items) put(item);
    close();
}

Result<SavedValue> take_saved_value(std::string_view& bytes) {
    SavedValue value;
    if (!SavedDecoder(bytes).take_value(value, 0)) return Error{"it is cut short or malformed"};
    return value;
}

bool has_unknown_parts(const SavedValue& value) {
    return value.use != SavedValue::Use::read || std::ranges::any_of(value.items, has_unknown_parts);
}

void merge_unknown_parts(SavedValue& fresh, const SavedValue& stored) {
    if (stored.use == SavedValue::Use::unresolved && names_nothing(fresh)) {
        fresh.kind = stored.kind;
        fresh.text = stored.text;
    }
    if (fresh.kind != SavedKind::group || !has_unknown_parts(stored)) return;
    const std::vector<std::size_t> twins = find_twins(fresh, stored);
    const auto size = static_cast<std::size_t>(std::ranges::find(fresh.items, SavedKind::size, &SavedValue::kind) -
                                               fresh.items.begin());
    const bool is_list = size < fresh.items.size();
    for (std::size_t index = 0; index < twins.size(); ++index) {
        const SavedValue& item = stored.items[index];
        if (twins[index] != no_twin) merge_unknown_parts(fresh.items[twins[index]], item);
        if (item.use != SavedValue::Use::unread || (is_dropped_element(item) && !is_list)) continue;
        if (is_dropped_element(item)) ++fresh.items[size].number;
        fresh.items.push_back(item);
    }
}

void keep_dropped_elements(const SavedValue& fresh, SavedValue& stored) {
    if (fresh.kind != SavedKind::group || !has_unresolved_parts(stored)) return;
    const std::vector<std::size_t> twins = find_twins(fresh, stored);
    const bool has_shrunk = is_saved_list(stored) && fresh.items.size() < stored.items.size();
    for (std::size_t index = 0; index < twins.size(); ++index) {
        SavedValue& item = stored.items[index];
        if (twins[index] != no_twin)
            keep_dropped_elements(fresh.items[twins[index]], item);
        else if (has_shrunk && item.name.empty() && has_unresolved_parts(item))
            item.use = SavedValue::Use::unread;
    }
}

Value to_value(const SavedValue& value) {
    const std::uint64_t number = value.number;
    switch (value.kind) {
        case SavedKind::none: return {};
        case SavedKind::boolean: return {number != 0};
        case SavedKind::integer: return {static_cast<std::int64_t>((number >> 1U) ^ (0 - (number & 1U)))};
        case SavedKind::real32: return {widen_as_printed(std::bit_cast<float>(static_cast<std::uint32_t>(number)))};
        case SavedKind::real64: return {std::bit_cast<double>(number)};
        case SavedKind::reference: return number == 0 ? Value{} : Value{Value::Record{{"ref", {number}}}};
        case SavedKind::natural:
        case SavedKind::size: return {number};
        case SavedKind::text:
        case SavedKind::class_reference:
        case SavedKind::row: return {value.text};
        case SavedKind::group: break;
    }
    const bool is_list =
        !value.items.empty() && std::ranges::all_of(value.items, &std::string::empty, &SavedValue::name);
    Value::List list;
    Value::Record record;
    std::map<std::string_view, std::size_t> uses;
    for (const SavedValue& item : value.items) {
        if (item.kind == SavedKind::size) continue;
        if (is_list) {
            list.push_back(to_value(item));
        } else {
            const std::size_t use = ++uses[item.name];
            record.push_back(
                {use == 1 && !item.name.empty() ? item.name : item.name + "#" + std::to_string(use), to_value(item)});
        }
    }
    return is_list ? Value{std::move(list)} : Value{std::move(record)};
}

}  // namespace sheaf::detail
