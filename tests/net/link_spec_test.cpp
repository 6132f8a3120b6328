#include <sheaf/net/link_spec.hpp>

#include <catch.hpp>

namespace link_spec_test {

using namespace std::chrono_literals;
using sheaf::LinkSpec;
using sheaf::parse_link_spec;

std::string error_for(std::string_view text) {
    std::string error;
    CHECK_FALSE(parse_link_spec(text, error));
    return error;
}

TEST_CASE("a link is read from its settings") {
    std::string error;
    CHECK(parse_link_spec("loss=10%,delay=50ms,jitter=20ms,dup=2%", error) ==
          LinkSpec{.loss = 0.1, .duplicate = 0.02, .delay = 0.05s, .jitter = 0.02s});
    CHECK(parse_link_spec(" delay = 1.5s, loss=0", error) == LinkSpec{.delay = 1.5s});
    CHECK(parse_link_spec("", error) == LinkSpec{});
    CHECK(error.empty());
}

TEST_CASE("a rate is read in bytes or bits a second") {
    const auto [text, rate] = GENERATE(table<std::string, double>({{"30000", 30e3},
                                                                   {"30k", 30e3},
                                                                   {"30kB", 30e3},
                                                                   {"30kB/s", 30e3},
                                                                   {"30 KB/s", 30e3},
                                                                   {"1.5MB/s", 1.5e6},
                                                                   {"2KiB/s", 2048},
                                                                   {"256kbit/s", 32e3},
                                                                   {"256kbps", 32e3},
                                                                   {"8Mbit", 1e6},
                                                                   {"0", 0}}));
    std::string error;
    CHECK(parse_link_spec("queue=1s,rate=" + text, error) == LinkSpec{.rate = rate, .queue = 1s});
}

TEST_CASE("a bad rate or queue is named with what it needs") {
    for (const std::string setting : {"rate=", "rate=fast", "rate=30kb/s", "rate=30kB/h", "rate=5%"}) {
        CHECK(error_for(setting) ==
              "link setting '" + setting + "' needs bytes or bits a second, as in 30kB/s or 256kbit/s");
    }
    for (const std::string setting : {"rate=30", "rate=-1kB", "rate=nan", "rate=inf"}) {
        CHECK(error_for(setting) ==
              "link setting '" + setting + "' needs a rate from 100B/s to 1000GB/s, or 0 for no limit");
    }
    CHECK(error_for("rate=1MB,queue=20") == "link setting 'queue=20' needs a time from 0ms to 10s");
    CHECK(error_for("queue=1s") == "link setting 'queue' needs a rate to wait for, as in rate=30kB/s,queue=200ms");
}

TEST_CASE("a bad link setting is named with what it needs") {
    for (const std::string setting : {"loss=10", "loss=101%", "dup=-1%", "loss=nan%", "loss=", "loss=5%%"}) {
        CHECK(error_for(setting) == "link setting '" + setting + "' needs a percentage from 0% to 100%");
    }
    for (const std::string setting :
         {"delay=50", "delay=11s", "jitter=-1ms", "delay=1e999s", "delay=0x10ms", "delay=+5ms", "jitter=5%"}) {
        CHECK(error_for(setting) == "link setting '" + setting + "' needs a time from 0ms to 10s");
    }
    CHECK(error_for("la\ng=1s") == "link setting 'la?g=1s' is not one of loss, dup, delay, jitter, rate and queue");
    CHECK(error_for("loss=1%,loss=2%") == "link setting 'loss=2%' repeats an earlier one");
    CHECK(error_for("loss=1%,") == "link setting '' must be NAME=VALUE, as in loss=10%");
}

}  // namespace link_spec_test
