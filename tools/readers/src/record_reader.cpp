#include <sheaf/readers/record_reader.hpp>

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace sheaf::detail {

RecordReader::RecordReader(Value& record, std::string_view what, std::string& error)
    : record_(record), what_(what), error_(error) {
    if (record.as<Value::Record>() == nullptr) fail(fmt::format("{} must be a JSON object", what));
}

Value* RecordReader::member(std::string_view name) const {
    const Value* found = record_.find(name);
    return found == nullptr || found->as<std::monostate>() != nullptr ? nullptr : const_cast<Value*>(found);
}

void RecordReader::fail(std::string message) {
    if (error_.empty()) error_ = std::move(message);
}

template <class T>
T RecordReader::take(std::string_view name, std::string_view expected) {
    Value* found = member(name);
    if (found == nullptr) return {};
    if (T* content = std::get_if<T>(&found->data)) return std::move(*content);
    fail(fmt::format("\"{}\" of {} must be {}", name, what_, expected));
    return {};
}

RecordReader& RecordReader::need(std::string_view name) {
    if (!has(name)) fail(fmt::format("{} has no \"{}\"", what_, name));
    return *this;
}

bool RecordReader::flag(std::string_view name) {
    return take<bool>(name, "true or false");
}

std::uint64_t RecordReader::natural(std::string_view name, std::uint64_t max) {
    // Tools such as pandas write 3 as 3.0. Past 2^53 they may also have rounded it.
    Value* found = member(name);
    const double* real = found != nullptr ? found->as<double>() : nullptr;
    if (real != nullptr && *real >= 0 && *real < 0x1p53 && *real == std::floor(*real)) {
        found->data = static_cast<std::uint64_t>(*real);
    }
    const auto number = take<std::uint64_t>(name, "a whole number from 0 up");
    if (number <= max) return number;
    fail(fmt::format("\"{}\" of {} must be at most {}", name, what_, max));
    return 0;
}

std::string RecordReader::text(std::string_view name) {
    return take<std::string>(name, "a string");
}

Value::List RecordReader::list(std::string_view name) {
    return take<Value::List>(name, "an array");
}

Value::Record RecordReader::record(std::string_view name) {
    return take<Value::Record>(name, "an object");
}

}  // namespace sheaf::detail
