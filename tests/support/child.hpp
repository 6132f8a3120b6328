#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

namespace process {

using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second);

/// A program that this test started. It is killed if it outlives this object.
/// Each wait throws, with the output so far, if the program ends or hangs instead.
class Child {
public:
    Child(const std::string& program, const Words& arguments);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    void type(std::string_view text) const;
    void close_input();
    void signal(int number) const;

    /// Waits for a whole line that holds `text` on either stream, and gives what follows `text` on it.
    std::string wait_for(std::string_view text);
    /// The exit code, or minus the signal that ended it.
    int wait();

    const std::string& out() const { return out_.text; }
    const std::string& err() const { return err_.text; }

private:
    struct Stream {
        int descriptor = -1;
        std::string text;
    };

    /// False once both streams have ended.
    bool read_more();
    [[noreturn]] void fail(const std::string& what) const;

    pid_t pid_ = 0;
    int input_ = -1;
    Stream out_;
    Stream err_;
    int exit_code_ = 0;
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
