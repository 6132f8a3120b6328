#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace sheaf {

/// Why something failed, in one line that names the cause.
struct Error {
    std::string message;
};

template <class T = void>
class Result;

/// Success, which is `{}`, or an `Error`. It reports what a file or a peer got wrong.
template <>
class [[nodiscard]] Result<void> {
public:
    Result() = default;
    Result(Error error) : error_(std::move(error.message)), failed_(true) {}

    explicit operator bool() const { return !failed_; }
    /// Empty on success.
    const std::string& error() const { return error_; }
    /// Throws `std::runtime_error` with the error, if there is one.
    void value() const {
        if (failed_) throw std::runtime_error(error_);
    }

private:
    std::string error_;
    bool failed_ = false;
};

/// A `T` or an `Error`.
template <class T>
class [[nodiscard]] Result {
public:
    Result(T value) : value_(std::move(value)) {}
    Result(Error error) : status_(std::move(error)) {}

    explicit operator bool() const { return value_.has_value(); }
    /// Empty on success.
    const std::string& error() const { return status_.error(); }

    /// These throw `std::runtime_error` with the error, if there is one.
    T& value() & { return status_.value(), *value_; }
    const T& value() const& { return status_.value(), *value_; }
    T value() && { return std::move(value()); }
    T& operator*() & { return value(); }
    const T& operator*() const& { return value(); }
    T operator*() && { return std::move(value()); }
    T* operator->() { return &value(); }
    const T* operator->() const { return &value(); }

private:
    std::optional<T> value_;
    Result<void> status_;
};

}  // namespace sheaf
