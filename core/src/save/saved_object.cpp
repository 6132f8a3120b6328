#include "save/saved_object.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

namespace sheaf::detail {
namespace {

struct DecodedRecord {
    SavedObject object;
    std::uint64_t outer = 0;
    SavedValue values;
};

Result<DecodedRecord> decode_record(const StoredRecord& record) {
    using enum SavedValue::Kind;
    const Error damaged{fmt::format("its record {} is damaged", record.id)};
    constexpr std::array kinds{natural, natural, natural, boolean, text, text, group};
    std::array<SavedValue, kinds.size()> parts;
    std::string_view rest = record.data;
    std::string_view last_part;
    for (std::size_t index = 0; index < kinds.size(); ++index) {
        last_part = rest;
        Result<SavedValue> part = take_saved_value(rest);
        if (!part || part->kind != kinds.at(index) || !part->name.empty()) return damaged;
        parts.at(index) = std::move(*part);
    }
    auto& [outer, order, origin, is_destroyed, class_name, name, values] = parts;
    if (record.id == 0 || !rest.empty() || origin.number > static_cast<std::uint64_t>(Origin::automatic))
        return damaged;
    return DecodedRecord{{.id = record.id,
                          .order = order.number,
                          .origin = static_cast<Origin>(origin.number),
                          .is_destroyed = is_destroyed.number != 0,
                          .class_name = std::move(class_name.text),
                          .name = std::move(name.text),
                          .values = std::string(last_part)},
                         outer.number,
                         std::move(values)};
}

using RecordsByOuter = std::unordered_map<std::uint64_t, std::vector<SavedObject>>;

std::vector<SavedObject> take_inners(RecordsByOuter& records, std::uint64_t outer, std::size_t depth) {
    // No object is so deep, and the bound keeps a forged chain off the stack.
    constexpr std::size_t max_depth = 64;
    if (depth > max_depth) return {};
    auto found = records.extract(outer);
    if (!found) return {};
    std::vector<SavedObject> inners = std::move(found.mapped());
    sort_siblings(inners);
    for (SavedObject& inner : inners) inner.inners = take_inners(records, inner.id, depth + 1);
    return inners;
}

}  // namespace

void write_record_head(std::string& bytes, const RecordHead& head) {
    using enum SavedValue::Kind;
    SavedEncoder out(bytes);
    out.put(natural, head.outer);
    out.put(natural, head.order);
    out.put(natural, static_cast<std::uint64_t>(head.origin));
    out.put(boolean, head.is_destroyed ? 1U : 0U);
    out.put(text, head.class_name);
    out.put(text, head.name);
}

void sort_siblings(std::vector<SavedObject>& siblings) {
    std::ranges::sort(siblings, {}, [](const SavedObject& each) { return std::pair(each.order, each.id); });
}

Result<std::vector<SavedObject>> read_section(std::vector<StoredRecord> records) {
    RecordsByOuter by_outer;
    for (StoredRecord& record : records) {
        Result<DecodedRecord> decoded = decode_record(std::exchange(record, {}));
        if (!decoded) return Error{decoded.error()};
        by_outer[decoded->outer].push_back(std::move(decoded->object));
    }
    std::vector<SavedObject> roots = take_inners(by_outer, 0, 0);
    if (by_outer.empty()) return roots;
    const auto& [outer, strays] = *std::ranges::min_element(by_outer, {}, &RecordsByOuter::value_type::first);
    return Error{
        fmt::format("its record {} is inside record {}, which is missing or damaged", strays.front().id, outer)};
}

SavedValue decode_values(std::string_view values) {
    SavedValue group = take_saved_value(values).value();
    group.use = SavedValue::Use::read;
    return group;
}

Result<Value> describe_record(const StoredRecord& record) {
    const Result<DecodedRecord> decoded = decode_record(record);
    if (!decoded) return Error{decoded.error()};
    const SavedObject& object = decoded->object;
    Value::Record fields{{"id", {object.id}}, {"class", {object.class_name}}};
    if (!object.name.empty()) fields.push_back({"name", {object.name}});
    if (decoded->outer != 0) fields.push_back({"outer", {decoded->outer}});
    if (object.is_destroyed)
        fields.push_back({"destroyed", {true}});
    else
        fields.push_back({"values", to_value(decoded->values)});
    return Value{std::move(fields)};
}

}  // namespace sheaf::detail
