#include <sheaf/core/detail/value_tree.hpp>
#include <sheaf/os/os.hpp>

#include <sheaf/core/detail/format_scope.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <compare>
#include <exception>
#include <utility>

namespace sheaf::detail {
namespace {

/// An arbitrary total order that is the same on every side.
std::weak_ordering compare_values(const Value& left, const Value& right) {
    if (left.data.index() != right.data.index()) return left.data.index() <=> right.data.index();
    const auto compare_with_right = [&]<class T>(const T& first) -> std::weak_ordering {
        const T& second = *right.as<T>();
        if constexpr (std::is_same_v<T, Value::List>) {
            return std::lexicographical_compare_three_way(first.begin(), first.end(), second.begin(), second.end(),
                                                          compare_values);
        } else if constexpr (std::is_same_v<T, Value::Record>) {
            return std::lexicographical_compare_three_way(
                first.begin(), first.end(), second.begin(), second.end(),
                [](const Value::Field& a, const Value::Field& b) { return compare_values(a.value, b.value); });
        } else {
            return std::weak_order(first, second);
        }
    };
    return std::visit(compare_with_right, left.data);
}

/// cereal writes a class's version only with its first instance, and a bag's order varies, so dumps omit versions.
void remove_versions(Value& value) {
    if (auto* list = std::get_if<Value::List>(&value.data)) {
        for (Value& element : *list) remove_versions(element);
    } else if (auto* record = std::get_if<Value::Record>(&value.data)) {
        const bool had_version = !record->empty() && record->front().name == "cereal_class_version";
        if (had_version) record->erase(record->begin());
        for (std::size_t i = 0; i < record->size(); ++i) {
            Value::Field& field = (*record)[i];
            if (had_version && field.name == "value" + std::to_string(i + 1)) field.name = "value" + std::to_string(i);
            remove_versions(field.value);
        }
    }
}

class TreeWriter final : public ValueWriter {
public:
    TreeWriter(ReferenceNamer name_reference, InnerFormats formats)
        : name_reference_(name_reference), formats_(formats) {}

    Value result;

    void boolean(bool value) override { add({value}); }
    void integer(std::int64_t value, unsigned /*bits*/) override { add({rounded(value)}); }
    void natural(std::uint64_t value, unsigned /*bits*/) override { add({rounded(value)}); }
    void real32(float value) override { add({widen_as_printed(rounded(value))}); }
    void real64(double value) override { add({rounded(value)}); }
    void text(std::string_view value) override { add({std::string(value)}); }
    void reference(const AnchorPtr& target) override { add(name_reference_(target)); }
    void row(const TableRow* entry) override { add(entry != nullptr ? Value{path_of(entry)} : Value{}); }
    void presence(bool present) override {
        if (!present) add({});
    }
    void size(std::size_t /*count*/) override { open_.back().is_list = true; }
    void name(std::string_view member) override { open_.back().next_name = member; }
    void enter(const ValuePart& part) override { formats_.enter(part); }
    void leave() override { formats_.leave(); }
    void open(Group group) override {
        open_.push_back({.is_list = group == Group::tuple, .is_bag = group == Group::bag});
    }

    void close() override {
        OpenGroup group = std::move(open_.back());
        open_.pop_back();
        if (!group.is_list) return add({std::move(group.members)});
        Value::List list;
        for (Value::Field& member : group.members) list.push_back(std::move(member.value));
        if (group.is_bag) {
            for (Value& element : list) remove_versions(element);
            std::ranges::sort(list, [](const Value& a, const Value& b) { return std::is_lt(compare_values(a, b)); });
        }
        add({std::move(list)});
    }

private:
    struct OpenGroup {
        bool is_list = false;
        bool is_bag = false;
        std::string next_name;
        Value::Record members;
    };

    template <class Number>
    Number rounded(Number number) {
        if (const Quantiser* quantiser = formats_.next_number()) {
            Lane lane = 0;
            quantiser->quantise(&number, &lane);
            quantiser->restore(&lane, &number);
        }
        return number;
    }

    void add(Value value) {
        if (open_.empty()) {
            result = std::move(value);
            return;
        }
        OpenGroup& group = open_.back();
        std::string member_name = std::exchange(group.next_name, {});
        if (member_name.empty() && !group.is_list) member_name = "value" + std::to_string(group.members.size());
        group.members.push_back({std::move(member_name), std::move(value)});
    }

    ReferenceNamer name_reference_;
    FormatScope formats_;
    std::vector<OpenGroup> open_;
};

}  // namespace

double widen_as_printed(float value) {
    std::array<char, 32> digits{};
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
    std::string_view printed(digits.data(), end);
    return os::take_real(printed).value_or(value);
}

Value to_value(FunctionRef<void(ValueWriter&)> write, ReferenceNamer name_reference, InnerFormats formats) {
    TreeWriter writer(name_reference, formats);
    try {
        write(writer);
    } catch (const std::exception& error) {
        // A dump must not end a match. The exception is reported when the value is replicated.
        return {std::string("cannot be shown: ") + error.what()};
    }
    return std::move(writer.result);
}

Value to_value(const Property& property, const Object& object, ReferenceNamer name_reference) {
    auto& holder = const_cast<Object&>(object);
    const auto write = [&](ValueWriter& out) {
        if (property.is_container()) {
            out.open(Group::tuple);
            property.container(holder).visit_all(
                [&](ElementKey, FunctionRef<void(ValueWriter&)> element) { element(out); });
            out.close();
        } else if (property.quantiser) {
            std::array<Lane, max_lanes> lanes{};
            property.quantiser->quantise(property.address(holder), lanes.data());
            property.type->with_temporary([&](void* value) {
                property.quantiser->restore(lanes.data(), value);
                property.type->write(out, value);
            });
        } else {
            property.type->write(out, property.address(holder));
        }
    };
    return to_value(write, name_reference, property.inner_formats);
}

}  // namespace sheaf::detail
