#pragma once

#include "system/process.hpp"

#include <semaphore.h>

#include <array>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace sheaf::bench {

std::shared_ptr<void> map_shared_memory(std::size_t bytes);

/// A `T` that this process shares with the children that it starts afterwards.
template <class T>
std::shared_ptr<T> make_process_shared() {
    static_assert(std::is_trivially_destructible_v<T>, "it can hold no pointer into one process's heap");
    const std::shared_ptr<void> memory = map_shared_memory(sizeof(T));
    return {memory, new (memory.get()) T()};
}

/// A fixed-size string for shared memory. Longer text is truncated.
class SharedText {
public:
    void set(std::string_view text) { letters_.at(text.copy(letters_.data(), letters_.size() - 1)) = '\0'; }
    std::string get() const { return letters_.data(); }

private:
    std::array<char, 512> letters_{};
};

/// A counting semaphore for shared memory. The standard one works only within a process.
class SharedSemaphore {
public:
    SharedSemaphore();

    void signal();
    void wait();

private:
    sem_t semaphore_{};
};

/// One part of a benchmark, such as the server, in its own process. Its failure is rethrown in this process.
class Child {
public:
    /// `role` names it in the message of a failure.
    Child(std::string role, const std::function<void()>& work);

    pid_t id() const { return process_.id(); }
    /// Throws `std::runtime_error` if it has failed.
    bool has_ended();
    /// Sends it SIGINT. However it ends after that, it has not failed.
    void interrupt();

private:
    std::string role_;
    std::shared_ptr<SharedText> error_ = make_process_shared<SharedText>();
    qa::Process process_;
    bool was_interrupted_ = false;
};

/// Ends a `Child` as a success without destroying anything, which for a million actors would take seconds.
[[noreturn]] void end_child();

/// Calls `is_over` every few milliseconds until it is true. Throws `std::runtime_error` if the user interrupts.
void wait_until(const std::function<bool()>& is_over);

/// Runs `work` in a `Child` to its end.
void run_child(std::string role, const std::function<void()>& work);

/// Checks every child, even after one that still runs, so that a failure is thrown at once.
bool have_ended(std::initializer_list<Child*> children);

}  // namespace sheaf::bench
