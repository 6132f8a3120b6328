#pragma once

#include <sys/types.h>

#include <array>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace sheaf::bench {

/// Throws `std::system_error` for `errno` if `result` is negative, and otherwise gives it back.
int checked(int result, const char* action);

std::shared_ptr<void> map_shared_memory(std::size_t bytes);

/// A `T` that this process shares with the children that it starts afterwards.
template <class T>
std::shared_ptr<T> make_process_shared() {
    static_assert(std::is_trivially_destructible_v<T>, "it can hold no pointer into one process's heap");
    const std::shared_ptr<void> memory = map_shared_memory(sizeof(T));
    return {memory, new (memory.get()) T()};
}

/// A line of text that can lie in shared memory. A longer one is cut.
class SharedText {
public:
    void set(std::string_view text) { letters_.at(text.copy(letters_.data(), letters_.size() - 1)) = '\0'; }
    std::string get() const { return letters_.data(); }

private:
    std::array<char, 512> letters_{};
};

/// A copy of this process that runs one function. It is killed if it outlives this object or this process.
class Child {
public:
    /// `role` starts the message of its failure.
    Child(std::string role, const std::function<void()>& work);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    pid_t id() const { return id_; }
    /// Throws `std::runtime_error` if it has failed.
    bool has_ended();
    /// Asks it to end, as Ctrl-C would. That is then no failure.
    void interrupt();

private:
    std::string role_;
    std::shared_ptr<SharedText> error_ = make_process_shared<SharedText>();
    pid_t id_ = 0;
    bool has_ended_ = false;
    bool was_interrupted_ = false;
};

/// Ends a `Child` as a success without destroying anything, which for a million actors would take seconds.
[[noreturn]] void end_child();

/// Turns a `Child` into another program, found on the PATH.
[[noreturn]] void become(std::vector<std::string> command);

/// Calls `is_over` every few milliseconds until it is true. Throws `std::runtime_error` if the user interrupts.
void wait_until(const std::function<bool()>& is_over);

/// Runs `work` in a `Child` to its end.
void run_child(std::string role, const std::function<void()>& work);

/// Asks each of them, so that a failure is seen at once.
bool have_ended(std::initializer_list<Child*> children);

}  // namespace sheaf::bench
