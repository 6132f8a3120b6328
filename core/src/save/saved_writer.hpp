#pragma once

#include "save/saved_value.hpp"

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/detail/value_codec.hpp>
#include <sheaf/core/object/class.hpp>

#include <bit>
#include <string>
#include <utility>

namespace sheaf::detail {

/// Gives the id by which a reference is saved, or zero.
using IdOfTarget = FunctionRef<std::uint64_t(const AnchorPtr&)>;

/// Writes exact values with their names. It lives for one call chain, like the function that it is given.
class SavedWriter final : public ValueWriter {
public:
    using Kind = SavedValue::Kind;

    SavedWriter(std::string& bytes, IdOfTarget id_of) : out_(bytes), id_of_(id_of) {}

    template <class T>
    void put(std::string_view member, const T& value) {
        name(member);
        write_value(*this, value);
    }

    void copy(const SavedValue& value) { out_.put(value); }

    [[nodiscard]] SavedEncoder::Mark mark() const { return out_.mark(); }
    /// Takes back a value whose serialisation has thrown.
    void rewind(SavedEncoder::Mark mark) {
        out_.rewind(mark);
        optionals_ = 0;
    }

    void boolean(bool value) override { out_.put(Kind::boolean, value ? 1U : 0U); }
    void integer(std::int64_t value, unsigned /*bits*/) override {
        out_.put(Kind::integer, (static_cast<std::uint64_t>(value) << 1U) ^ (value < 0 ? ~std::uint64_t{0} : 0));
    }
    void natural(std::uint64_t value, unsigned /*bits*/) override { out_.put(Kind::natural, value); }
    void real32(float value) override { out_.put(Kind::real32, std::bit_cast<std::uint32_t>(value)); }
    void real64(double value) override { out_.put(Kind::real64, std::bit_cast<std::uint64_t>(value)); }
    void text(std::string_view value) override { out_.put(Kind::text, value); }
    void row(const TableRow* entry) override { out_.put(Kind::row, path_of(entry)); }
    void size(std::size_t count) override { out_.put(Kind::size, count); }
    void open(Group /*group*/) override { out_.open(); }
    void name(std::string_view member) override { out_.name(member); }
    void close() override { out_.close(); }

    void reference(const AnchorPtr& target) override {
        if (const auto* type = cast<Class>(target.object())) return out_.put(Kind::class_reference, type->class_name());
        out_.put(Kind::reference, id_of_(target));
    }

    /// An optional that has a value is written as that value, so a member can become optional.
    void presence(bool present) override {
        if (std::exchange(optionals_at_, mark().size) != mark().size) optionals_ = 0;
        if (present)
            ++optionals_;
        else
            out_.put(Kind::none, optionals_);
    }

private:
    SavedEncoder out_;
    IdOfTarget id_of_;
    /// How many optionals with a value have begun at that position.
    std::size_t optionals_at_ = 0;
    std::uint64_t optionals_ = 0;
};

}  // namespace sheaf::detail
