#pragma once

#include <sheaf/core/detail/value_io.hpp>

#include <deque>
#include <string>
#include <variant>

namespace core_tests {

/// Gives back, as a reader, what it was given as a writer. A read of another type than was written throws.
class Tape : public sheaf::detail::ValueWriter, public sheaf::detail::ValueReader {
    using Anchor = sheaf::detail::AnchorPtr;

public:
    virtual ~Tape() = default;

    void boolean(bool value) override { items_.emplace_back(value); }
    void integer(std::int64_t value, unsigned /*bits*/) override { items_.emplace_back(value); }
    void natural(std::uint64_t value, unsigned /*bits*/) override { items_.emplace_back(value); }
    void real32(float value) override { items_.emplace_back(value); }
    void real64(double value) override { items_.emplace_back(value); }
    void text(std::string_view value) override { items_.emplace_back(std::string(value)); }
    void reference(const Anchor& target) override { items_.emplace_back(target); }
    void presence(bool present) override { boolean(present); }
    void size(std::size_t count) override { natural(count, 64); }

    bool boolean() override { return take<bool>(); }
    std::int64_t integer(unsigned /*bits*/) override { return take<std::int64_t>(); }
    std::uint64_t natural(unsigned /*bits*/) override { return take<std::uint64_t>(); }
    float real32() override { return take<float>(); }
    double real64() override { return take<double>(); }
    std::string text() override { return take<std::string>(); }
    Anchor reference() override { return take<Anchor>(); }
    bool presence() override { return boolean(); }
    std::size_t size() override { return natural(64); }

    void open(sheaf::detail::Group /*group*/) override {}
    void close() override {}
    void fail(std::string_view /*reason*/) override { failed_ = true; }
    bool failed() const override { return failed_; }

    bool is_used_up() const { return items_.empty(); }

private:
    template <class T>
    T take() {
        T value = std::get<T>(items_.at(0));
        items_.pop_front();
        return value;
    }

    std::deque<std::variant<bool, std::int64_t, std::uint64_t, float, double, std::string, Anchor>> items_;
    bool failed_ = false;
};

}  // namespace core_tests
