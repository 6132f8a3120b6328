#include "property/inner_formats.hpp"

#include "base/raise.hpp"
#include "base/same_type.hpp"

#include <sheaf/core/detail/type_writer.hpp>

#include <algorithm>
#include <typeindex>

namespace sheaf::detail {
namespace {

/// Walks a type, with a sample of each list and optional in it, and notes where it passes one member.
class MemberFinder final : public TypeWriter {
public:
    explicit MemberFinder(const InnerFormat& wanted) : wanted_(wanted) {}

    /// Empty if the member was never passed.
    std::string places;

    void enter(const ValuePart& part) override {
        ++parts_;
        const std::string part_name = std::exchange(name_, {});
        if (part.owner.type != nullptr && wanted_.matches(part)) places += fmt::format("part {} {}", parts_, part_name);
    }
    void name(std::string_view member) override { name_ = member; }
    bool wants_types() const override { return true; }
    TypeWriter* type_writer() override { return this; }
    void sample(const std::type_info& type, FunctionRef<void()> write) override {
        if (std::ranges::find(sampled_, std::type_index(type)) != sampled_.end()) return;
        sampled_.emplace_back(type);
        write();
        sampled_.pop_back();
    }

    void boolean(bool /*value*/) override {}
    void integer(std::int64_t /*value*/, unsigned /*bits*/) override {}
    void natural(std::uint64_t /*value*/, unsigned /*bits*/) override {}
    void real32(float /*value*/) override {}
    void real64(double /*value*/) override {}
    void text(std::string_view /*value*/) override {}
    void reference(const AnchorPtr& /*target*/) override {}
    void presence(bool /*present*/) override {}
    void size(std::size_t /*count*/) override {}
    void qualify(std::string_view /*words*/) override {}

private:
    const InnerFormat& wanted_;
    std::size_t parts_ = 0;
    std::string name_;
    std::vector<std::type_index> sampled_;
};

/// Gives a struct's `load` function zeros, and notes whether it passes one member.
class LoadProbe final : public ValueReader {
public:
    explicit LoadProbe(const InnerFormat& wanted) : wanted_(wanted) {}

    bool has_seen_member = false;

    void enter(const ValuePart& part) override {
        has_seen_member = has_seen_member || (part.owner.type != nullptr && wanted_.matches(part));
    }

    bool boolean() override { return false; }
    std::int64_t integer(unsigned /*bits*/) override { return 0; }
    std::uint64_t natural(unsigned /*bits*/) override { return 0; }
    float real32() override { return 0; }
    double real64() override { return 0; }
    std::string text() override { return {}; }
    AnchorPtr reference() override { return {}; }
    bool presence() override { return false; }
    std::size_t size() override { return 0; }
    void open(Group /*group*/) override {}
    void close() override {}
    void fail(std::string_view /*reason*/) override {}
    bool failed() const override { return false; }

private:
    const InnerFormat& wanted_;
};

/// Members are recognised by their addresses. If only one side recognised it, the other would misread its bits.
std::string find_member(const Property& property, const InnerFormat& inner) {
    MemberFinder finder(inner);
    property.type->with_temporary([&](void* value) { property.type->write(finder, value); });
    if (finder.places.empty())
        raise("member() names a member that its value does not hold, or that the struct does not serialise itself");
    LoadProbe probe(inner);
    inner.owner->with_temporary([&](void* value) { inner.owner->read(probe, value); });
    if (!probe.has_seen_member)
        raise("member() names a member that the struct's load function reads into another variable, or not always");
    return finder.places;
}

}  // namespace

NumberFormat& inner_format_of(Property& property, InnerFormat plain) {
    for (InnerFormat& each : property.inner_formats) {
        const bool are_members = each.member != nullptr && plain.member != nullptr;
        if (are_members ? is_same_type(*each.member, *plain.member) : each.member == plain.member) return each.format;
    }
    return property.inner_formats.emplace_back(std::move(plain)).format;
}

void finish_inner_formats(Property& property) {
    if (property.has_own_quantiser && !property.inner_formats.empty())
        raise("it has a quantiser of its own, so its numbers cannot have a range or a precision");
    const auto is_for_all_numbers = [](const InnerFormat& each) { return each.member == nullptr; };
    if (property.inner_formats.size() > 1 && std::ranges::any_of(property.inner_formats, is_for_all_numbers))
        raise("it has a format for all its numbers, so it cannot have one for a member() too");
    for (InnerFormat& inner : property.inner_formats) {
        const NumberFormat& format = inner.format;
        if (!format.range && format.component_ranges.empty() && !format.precision && !format.bits)
            raise("member() needs a range(), a precision() or bits() after it");
        inner.signature = inner.member != nullptr ? find_member(property, inner) + " as" : "numbers as";
        inner.components.clear();
        for (std::size_t index = 0; index < std::max<std::size_t>(format.component_ranges.size(), 1); ++index) {
            NumberFormat component = format;
            component.count = 1;
            component.component_ranges.clear();
            if (!format.component_ranges.empty()) component.range = format.component_ranges[index];
            if (!is_continuous(format.kind)) component.bytes = 8;
            if (format.kind == NumberKind::quaternion) {
                // Inside another value each number is quantised by itself.
                component.kind = NumberKind::real;
                component.range = NumberFormat::Range{{-1}, {1}};
            }
            inner.signature += " " + inner.components.emplace_back(make_quantiser(component))->signature;
        }
    }
}

}  // namespace sheaf::detail
