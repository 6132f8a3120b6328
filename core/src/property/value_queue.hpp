#pragma once

#include <sheaf/core/detail/value_io.hpp>

#include <deque>
#include <string>
#include <variant>

namespace sheaf::detail {

/// A FIFO of values: it reads back what was written to it.
class ValueQueue : public ValueWriter, public ValueReader {
public:
    virtual ~ValueQueue() = default;

    void boolean(bool value) override { items_.emplace_back(value); }
    void integer(std::int64_t value, unsigned /*bits*/) override { items_.emplace_back(value); }
    void natural(std::uint64_t value, unsigned /*bits*/) override { items_.emplace_back(value); }
    void real32(float value) override { items_.emplace_back(value); }
    void real64(double value) override { items_.emplace_back(value); }
    void text(std::string_view value) override { items_.emplace_back(std::string(value)); }
    void reference(const AnchorPtr& target) override { items_.emplace_back(target); }
    void row(const TableRow* entry) override { items_.emplace_back(entry); }
    void presence(bool present) override { boolean(present); }
    void size(std::size_t count) override { natural(count, 64); }

    bool boolean() override { return pop<bool>(); }
    std::int64_t integer(unsigned /*bits*/) override { return pop<std::int64_t>(); }
    std::uint64_t natural(unsigned /*bits*/) override { return pop<std::uint64_t>(); }
    float real32() override { return pop<float>(); }
    double real64() override { return pop<double>(); }
    std::string text() override { return pop<std::string>(); }
    AnchorPtr reference() override { return pop<AnchorPtr>(); }
    const TableRow* row(const std::type_info& /*type*/) override { return pop<const TableRow*>(); }
    bool presence() override { return boolean(); }
    std::size_t size() override { return static_cast<std::size_t>(natural(64)); }

    void open(Group /*group*/) override {}
    void close() override {}
    void fail(std::string_view reason) override {
        if (!failed()) problem = reason;
    }
    bool failed() const override { return !problem.empty(); }

    std::string problem;

private:
    template <class T>
    T pop() {
        if (items_.empty() || !std::holds_alternative<T>(items_.front())) fail("its load does not match its save");
        if (failed()) return {};
        T value = std::get<T>(std::move(items_.front()));
        items_.pop_front();
        return value;
    }

    std::deque<std::variant<bool, std::int64_t, std::uint64_t, float, double, std::string, AnchorPtr, const TableRow*>>
        items_;
};

}  // namespace sheaf::detail
