#include "catch.hpp"

#include <sheaf/testing.hpp>

#include <malloc.h>

#include <functional>
#include <string>

namespace large_value_memory {

class Crumb : public sheaf::Component {
    SHEAF_CLASS(Crumb, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::text>("text");
        type.multicast_rpc<&Self::fall>("fall").reliable();
    }

public:
    sheaf::Replicated<std::string> text;
    void fall() {}
};

class Atlas : public sheaf::Actor {
    SHEAF_CLASS(Atlas, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().relevance(sheaf::Relevance::group());
        type.property<&Self::image>("image");
        type.property<&Self::tiles>("tiles");
        type.multicast_rpc<&Self::show>("show").reliable();
    }

public:
    sheaf::Replicated<std::string> image;
    sheaf::ReplicatedArray<std::string> tiles;
    void show(const std::string& /*page*/) {}
};

SHEAF_MODULE(atlases, module) {
    module.add<Crumb, Atlas>();
}

constexpr std::size_t value_bytes = 1'000'000;

double heap_in_use() {
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
}

/// How much the heap has grown once every client is being sent the value. With `is_staggered` each starts in a tick
/// of its own, while the actor moves.
double growth_with(int clients, bool is_staggered, const std::function<void(Atlas&)>& write) {
    sheaf::testing::Match match({.modules = {atlases_module()}, .bytes_per_second = 10'000, .trace = false});
    auto& atlas = match.world().spawn<Atlas>([](Atlas& made) { made.set_group("readers"); });
    for (int i = 0; i < clients; ++i) {
        sheaf::Connection& player = match.join("reader" + std::to_string(i)).connection();
        if (!is_staggered) player.join_group("readers");
    }
    match.settle();

    const double before = heap_in_use();
    write(atlas);
    for (sheaf::Connection* player : match.game().connections()) {
        player->join_group("readers");
        atlas.location += sheaf::Vec3(1, 0, 0);
        match.step();
    }
    return heap_in_use() - before;
}

TEST_CASE("a large value is kept once, however many clients are being sent it") {
    bool is_staggered = false;
    std::function<void(Atlas&)> write;
    const auto add_pieces = [](const auto& add) {
        for (int i = 0; i < 1000; ++i) add(std::string(value_bytes / 1000, 'x'));
    };
    SECTION("a property") {
        is_staggered = GENERATE(false, true);
        write = [](Atlas& atlas) { atlas.image = std::string(value_bytes, 'x'); };
    }
    SECTION("a container") {
        is_staggered = GENERATE(false, true);
        write = [&](Atlas& atlas) { add_pieces([&](const std::string& piece) { atlas.tiles.push_back(piece); }); };
    }
    SECTION("many subobjects") {
        write = [&](Atlas& atlas) {
            add_pieces([&](const std::string& piece) { atlas.add_component<Crumb>().text = piece; });
        };
    }
    SECTION("a subobject that is sent for the sake of its last call") {
        write = [](Atlas& atlas) {
            auto& crumb = atlas.add_component<Crumb>();
            crumb.text = std::string(value_bytes, 'x');
            crumb.call<&Crumb::fall>();
            crumb.destroy();
        };
    }
    SECTION("a call's argument") {
        write = [](Atlas& atlas) { atlas.call<&Atlas::show>(std::string(value_bytes, 'x')); };
    }
    CHECK(growth_with(16, is_staggered, write) - growth_with(2, is_staggered, write) < value_bytes);
}

}  // namespace large_value_memory
