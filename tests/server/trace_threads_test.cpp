#include <catch.hpp>
#include <sheaf/client/client.hpp>
#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/observers/trace_buffer.hpp>
#include <sheaf/serialize.hpp>
#include <sheaf/testing.hpp>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <set>
#include <string>
#include <thread>

namespace trace_threads_test {

using Catch::Matchers::ContainsSubstring;
using sheaf::detail::TraceBuffer;
using sheaf::detail::TraceExcerpt;

/// It has no lock, so ThreadSanitizer also reports a second thread that gets here.
std::set<std::thread::id>& game_threads() {
    static std::set<std::thread::id> threads;
    return threads;
}

struct Freight {
    std::string goods;
    sheaf::Ref<sheaf::Object> owner;

    template <class Archive>
    void serialize(Archive& archive) {
        game_threads().insert(std::this_thread::get_id());
        archive(CEREAL_NVP(goods), CEREAL_NVP(owner));
    }
};

class Barge : public sheaf::Actor {
    SHEAF_CLASS(Barge, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::freight>("freight");
        type.property<&Self::hold>("hold");
        type.multicast_rpc<&Self::unload>("unload").reliable();
    }

public:
    sheaf::Replicated<Freight> freight;
    sheaf::ReplicatedArray<Freight> hold;

    void unload(const Freight& /*freight*/) {}
};

SHEAF_MODULE(canal, module) {
    module.add<Barge>();
}

/// Follows the buffer as the live inspector does, and now and then starts afresh.
class Spectator {
public:
    explicit Spectator(std::shared_ptr<const TraceBuffer> buffer)
        : buffer_(std::move(buffer)), thread_([this] { watch(); }) {}
    Spectator(const Spectator&) = delete;
    Spectator& operator=(const Spectator&) = delete;
    ~Spectator() { finish(); }

    [[nodiscard]] int reads() const { return reads_; }
    const std::string& finish() {
        must_end_ = true;
        if (thread_.joinable()) thread_.join();
        return text_;
    }

private:
    void watch() {
        for (sheaf::detail::TraceQuery query; !must_end_; ++reads_) {
            const TraceExcerpt excerpt = buffer_->read(query);
            text_ += excerpt.text;
            query.after = reads_ % 8 != 7 ? std::optional(excerpt.next) : std::nullopt;
            while (buffer_->end() == excerpt.next && !must_end_) std::this_thread::yield();
        }
    }

    std::shared_ptr<const TraceBuffer> buffer_;
    std::string text_;
    std::atomic<int> reads_ = 0;
    std::atomic<bool> must_end_ = false;
    std::thread thread_;
};

TEST_CASE("the threads of a trace and of its readers run no game code, through a reload", "[threads][udp]") {
    const std::filesystem::path file =
        std::filesystem::temp_directory_path() / ("sheaf-trace-" + std::to_string(std::random_device()()));
    const auto log = [](auto... /*line*/) { game_threads().insert(std::this_thread::get_id()); };
    std::optional<sheaf::Server> server(std::in_place, sheaf::ServerOptions{.modules = {canal_module()},
                                                                            .port = 0,
                                                                            .tick_rate = 200,
                                                                            .trace_file = file.string(),
                                                                            .log_sink = log,
                                                                            .trace_buffer = sheaf::Seconds(0.1)});
    sheaf::Client client({.modules = {canal_module()}, .port = server->port(), .log_sink = log});
    const std::shared_ptr<const TraceBuffer> buffer = server->trace_buffer();
    Spectator spectator(buffer);

    const auto deadline = sheaf::detail::steady_now() + std::chrono::seconds(100);
    const auto play_until = [&](const std::string& goods, const auto& is_done) {
        while (!is_done()) {
            REQUIRE(sheaf::detail::steady_now() < deadline);
            if (const auto barges = server->world().actors<Barge>(); barges.size() > 3) barges.front()->destroy();
            auto& barge = server->world().spawn<Barge>();
            barge.freight = Freight{goods, sheaf::Ref<sheaf::Object>(&barge)};
            barge.hold.push_back(*barge.freight);
            barge.call<&Barge::unload>(*barge.freight);
            server->tick();
            client.tick();
            server->wait_for_tick();
        }
    };
    const auto play = [&](const std::string& goods) {
        play_until(goods, [&] {
            const Barge* barge = client.world() != nullptr ? client.world()->find_actor<Barge>() : nullptr;
            return barge != nullptr && barge->freight->goods == goods;
        });
        // By then the buffer has dropped ticks, and has been read both ways.
        const std::uint64_t tick = server->tick_number();
        const int reads = spectator.reads();
        play_until(goods, [&] { return buffer->first_tick() > tick && spectator.reads() > reads + 8; });
    };
    play("coal");
    REQUIRE(server->reload(canal_module()));
    REQUIRE(server->execute("trace off").ok);
    REQUIRE(server->execute("trace filter class=Barge").ok);
    REQUIRE(server->execute("trace on").ok);
    play("salt");
    client.leave();
    client.tick();
    server.reset();

    std::ifstream in(file);
    const std::string written{std::istreambuf_iterator<char>(in), {}};
    in.close();
    std::filesystem::remove(file);
    const std::string salt = R"("args":[{"goods":"salt","owner":)";
    for (const std::string& trace : {written, spectator.finish()}) {
        CHECK(trace.find(R"("args":[{"goods":"coal","owner":)") != std::string::npos);
        CHECK(trace.find(salt) != std::string::npos);
    }
    CHECK_THAT(written.substr(written.rfind('{')), ContainsSubstring(R"("state":"left"})"));
    CHECK(buffer->read().text.find(R"({"goods":"salt")") != std::string::npos);
    CHECK(game_threads() == std::set{std::this_thread::get_id()});
}

}  // namespace trace_threads_test
