#pragma once

#include <catch.hpp>
#include <sheaf/server/save_store.hpp>
#include <sheaf/sheaf.hpp>
#include <sheaf/testing.hpp>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace saves {

using sheaf::ClassBuilder;
using sheaf::Ref;
using sheaf::Replicated;
using sheaf::testing::Match;
using sheaf::testing::MatchClient;
using sheaf::testing::MatchOptions;
using Lines = std::vector<std::string>;
using Records = std::map<std::uint64_t, sheaf::SaveRecord>;

/// A memory store that shows what it holds. Look at it only after `Server::save`, when nothing is being written.
class OpenStore final : public sheaf::SaveStore {
public:
    explicit OpenStore(Records first) : records(std::move(first)) {
        for (const auto& [id, record] : records) REQUIRE(memory_->write({&record, 1}));
    }

    sheaf::Result<std::vector<sheaf::SaveRecord>> read(const std::string& section) override {
        return memory_->read(section);
    }
    sheaf::Result<void> write(std::span<const sheaf::SaveRecord> changes) override {
        written += changes.size();
        for (const sheaf::SaveRecord& change : changes) {
            records[change.id] = change;
            if (change.data.empty()) records.erase(change.id);
        }
        return memory_->write(changes);
    }

    Records records;
    std::size_t written = 0;

private:
    std::shared_ptr<SaveStore> memory_ = sheaf::make_memory_save_store();
};

/// A match that can be stopped and started again from its save.
class Rig {
public:
    explicit Rig(MatchOptions first) : options(std::move(first)) { start({}); }

    Match* operator->() { return &match_.value(); }
    sheaf::World& world() { return (*this)->world(); }

    template <class T>
    T& placed(std::string_view name) {
        T* actor = sheaf::cast<T>(world().level().find_placed(name));
        REQUIRE(actor != nullptr);
        return *actor;
    }
    template <class T>
    T& only() {
        REQUIRE(world().actors<T>().size() == 1);
        return *world().find_actor<T>();
    }

    /// Gives how many records it has written or erased.
    std::size_t save() {
        const sheaf::Result<void> saved = (*this)->server().save();
        REQUIRE((saved ? "" : saved.error()) == "");
        return std::exchange(store_->written, 0);
    }
    const Records& records() {
        save();
        return store_->records;
    }
    /// How many records have that text in them, such as a class's name.
    std::ptrdiff_t count_records(std::string_view text) {
        return std::ranges::count_if(
            records(), [&](const auto& each) { return each.second.data.find(text) != std::string::npos; });
    }

    /// As after a crash: the next match sees nothing that this one does as it ends.
    void start(Records records) {
        match_.reset();
        store_ = std::make_shared<OpenStore>(std::move(records));
        options.save_store = store_;
        options.autosave_interval = sheaf::Seconds(0);
        options.trace = false;
        match_.emplace(options);
    }
    void restart() { start(records()); }
    void restart_with(const sheaf::ModuleDefinition& module) {
        options.modules = {module};
        restart();
    }

    MatchClient& join(std::string_view name) {
        MatchClient& client = (*this)->join(name);
        REQUIRE(client.reason() == "");
        (*this)->settle();
        return client;
    }
    void log_out(MatchClient& client) {
        client.leave();
        REQUIRE((*this)->step_until([&] { return (*this)->game().find_connection(client.name()) == nullptr; }));
        (*this)->step();
    }
    void travel(std::string_view level) {
        REQUIRE((*this)->game().travel(level));
        (*this)->step();
        (*this)->settle();
    }

    Lines warnings() {
        Lines lines = (*this)->log();
        std::erase_if(lines,
                      [](const std::string& line) { return !line.starts_with("warn") && !line.starts_with("error"); });
        return lines;
    }
    /// The clients agree with the server, which has had nothing to warn of.
    void check_sound() {
        (*this)->settle();
        CHECK((*this)->differences() == Lines{});
        CHECK(warnings() == Lines{});
    }
    /// The same with a client that joins now, and leaves again.
    void check_visitor_agrees() {
        MatchClient& visitor = join("visitor");
        check_sound();
        log_out(visitor);
    }

    MatchOptions options;

private:
    std::shared_ptr<OpenStore> store_;
    std::optional<Match> match_;
};

}  // namespace saves
