#include <sheaf/host/line_reader.hpp>
#include <sheaf/os/os.hpp>

#include <unistd.h>
#include <catch.hpp>

#include <array>
#include <csignal>
#include <string>

namespace posix_test {

namespace os = sheaf::os;
using namespace sheaf::detail;

class Pipe {
public:
    Pipe() { REQUIRE(pipe(ends_.data()) == 0); }
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;
    ~Pipe() {
        close_output();
        close_input();
    }

    [[nodiscard]] int output() const { return ends_[0]; }
    [[nodiscard]] bool put(const std::string& text) const { return write(ends_[1], text.data(), text.size()) > 0; }
    void close_output() { close_end(ends_[0]); }
    void close_input() { close_end(ends_[1]); }

private:
    static void close_end(int& end) {
        if (end >= 0) close(end);
        end = -1;
    }

    std::array<int, 2> ends_{};
};

std::string next_line(LineReader& reader) {
    const std::optional<InputLine> line = reader.poll();
    if (!line) return "(none)";
    return line->too_long ? "(too long: " + std::to_string(line->text.size()) + ")" : line->text;
}

TEST_CASE("lines are read as they become whole, without blocking") {
    Pipe input;
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(fdopen(dup(input.output()), "r"), std::fclose);
    LineReader reader(stream.get());
    CHECK(next_line(reader) == "(none)");
    REQUIRE(input.put("status\r\ntr"));
    CHECK(next_line(reader) == "status");
    CHECK(next_line(reader) == "(none)");
    REQUIRE(input.put("ee\n" + std::string(5000, 'x') + "\nquit"));
    input.close_input();
    CHECK(next_line(reader) == "tree");
    CHECK(next_line(reader) == "(too long: 4096)");
    CHECK_FALSE(reader.ended());
    CHECK(next_line(reader) == "quit");
    CHECK(next_line(reader) == "(none)");
    CHECK(reader.ended());
}

TEST_CASE("a termination signal raises the stop flag") {
    os::catch_stop_signals();
    CHECK_FALSE(os::stop_requested());
    REQUIRE(std::raise(SIGTERM) == 0);
    CHECK(os::stop_requested());
}

TEST_CASE("a write to a closed pipe only fails") {
    os::prepare_program();
    Pipe broken;
    broken.close_output();
    CHECK_FALSE(broken.put("lost"));
}

}  // namespace posix_test
