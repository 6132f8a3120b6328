#pragma once

#include <catch.hpp>
#include <sheaf/serialize.hpp>
#include <sheaf/testing.hpp>

#include <cereal/types/deque.hpp>

#include <algorithm>
#include <array>
#include <deque>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

/// A game for peers to misuse.
namespace bank {

using Lines = std::vector<std::string>;
using sheaf::CallResult;
using sheaf::Ref;
using sheaf::testing::Match;
using sheaf::testing::MatchClient;
using sheaf::testing::MatchOptions;

/// One bit on the wire, and 64 KiB in memory.
struct Ingot {
    bool is_pure = false;
    std::array<char, 1U << 16U> metal{};

    void serialize(auto& archive) { archive(is_pure); }
};

struct Crate {
    std::deque<Ingot> ingots;

    void serialize(auto& archive) { archive(ingots); }
};

/// It is written as `levels` lists inside one another.
struct Onion {
    int levels = 0;

    void serialize(auto& archive) {
        archive(levels);
        if (levels <= 0) return;
        Onion inner{levels - 1};
        archive(inner);
    }
};

/// Reading 1 throws a `std::exception`, and reading 2 something else.
struct Cheque {
    int flaw = 0;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(flaw);
        if (Archive::is_loading::value && flaw == 1) throw std::runtime_error("it bounced");
        if (Archive::is_loading::value && flaw == 2) throw 2;  // NOLINT(hicpp-exception-baseclass)
    }
};

class Drawer : public sheaf::Component {
    SHEAF_CLASS(Drawer, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type);

public:
    int pulls = 0;
    void pull() { ++pulls; }
};

class Vault : public sheaf::Actor {
    SHEAF_CLASS(Vault, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type);

public:
    sheaf::Replicated<int> gold = 0;
    sheaf::Replicated<std::string> sign;
    sheaf::Replicated<Onion> onion;
    sheaf::ReplicatedArray<Ref<Vault>> branches;

    /// The calls that ran on this side.
    std::size_t calls = 0;
    std::size_t taps = 0;
    Ref<sheaf::Object> shown;

    void open() { ++calls; }
    void knock() { ++calls; }
    void tap() { ++taps; }
    void whisper() { ++calls; }
    void announce() { ++calls; }
    void show(const Ref<sheaf::Object>& object) { shown = object; }
    void say(const std::string& text) { log().info(caller()->player_name() + " says " + text); }
    void stack(const std::vector<Ingot>& /*ingots*/) { ++calls; }
    void deliver(const Crate& /*crate*/) { ++calls; }
    void peel(const Onion& /*onion*/) { ++calls; }
    void cash(const Cheque& /*cheque*/) { ++calls; }
};

sheaf::ModuleDefinition bank_module();

/// A match in which `ada` and `bob` see one Vault.
struct Bank {
    explicit Bank(MatchOptions options = {});

    Vault& copy() const { return *ada.find(vault); }
    /// Requires that `ada` goes for that reason, and that the match goes on for `bob`.
    void expect_ada_gone(const std::string& reason);

    Match match;
    MatchClient& ada;
    MatchClient& bob;
    Vault& vault;
};

inline std::size_t count_lines(const Lines& lines, const std::string& text) {
    return std::ranges::count_if(lines, [&](const std::string& line) { return line.find(text) != std::string::npos; });
}

}  // namespace bank
