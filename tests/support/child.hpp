#pragma once

#include "system/process.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace process {

using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second);

/// A program that this test started, with its output collected. It is killed if it outlives this object.
/// If the program hangs, or ends before the awaited text, the wait throws with the output so far.
class Child {
public:
    Child(const std::string& program, const Words& arguments);

    void type(std::string_view text) const;
    void close_input();
    void signal(int number) const;

    /// Waits for a whole line that contains `text` on either stream, and returns the rest of that line.
    std::string wait_for(std::string_view text);
    /// Waits for it to end. Returns the exit code, or minus the signal that ended it.
    int wait();

    const std::string& out() const { return out_.text; }
    const std::string& err() const { return err_.text; }

private:
    struct Stream {
        sheaf::qa::Descriptor pipe;
        std::string text;
    };

    /// False once both streams have ended.
    bool read_more();
    [[noreturn]] void fail(const std::string& what) const;

    sheaf::qa::Descriptor input_;
    Stream out_;
    Stream err_;
    std::optional<sheaf::qa::Process> process_;
};

/// A `sheaf-server` on a free port of the loopback address.
class ServerChild : public Child {
public:
    explicit ServerChild(const Words& arguments);

    const std::string& address() const { return address_; }

private:
    std::string address_;
};

class ClientChild : public Child {
public:
    ClientChild(const ServerChild& server, const std::string& name, const Words& arguments);
};

}  // namespace process
