#pragma once

#include "game/dice.hpp"
#include "game/mix.hpp"
#include "oracle/save_check.hpp"

#include <sheaf/server/save_store.hpp>
#include <sheaf/server/server.hpp>

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace sim {

/// A store in memory that can be copied.
class CopyableStore final : public sheaf::SaveStore {
public:
    sheaf::Result<std::vector<sheaf::SaveRecord>> read(const std::string& section) override {
        return records_->read(section);
    }
    sheaf::Result<void> write(std::span<const sheaf::SaveRecord> records) override;

    /// No write may be under way.
    [[nodiscard]] std::shared_ptr<CopyableStore> copy() const;

private:
    std::shared_ptr<sheaf::SaveStore> records_ = sheaf::make_memory_save_store();
    std::set<std::string> sections_;
};

/// One of a match's saves, from which another match can start.
struct SavePoint {
    std::shared_ptr<CopyableStore> store;
    /// What the server held then, with what its players had taken along.
    KeptMatch state;
    Mix mix{};
    bool is_listen_server = false;
};

/// Saves a match, and knows what each save should hold.
class Saver {
public:
    /// Make it after the game's other listeners, so that it sees a player's actors as they leave. `earlier` is the
    /// state that the match has started from.
    Saver(sheaf::Server& server, KeptMatch earlier);
    Saver(const Saver&) = delete;
    Saver& operator=(const Saver&) = delete;
    ~Saver() = default;

    /// Call it after each tick.
    void note_returns();
    /// What a save that was just made should hold.
    [[nodiscard]] KeptMatch expected_state() const;

private:
    void note_login(const sheaf::Connection& player);
    void note_logout(const sheaf::Connection& player);
    void note_closing(const sheaf::World& world);

    sheaf::GameInstance& game_;
    /// The actors of the players who are not logged in.
    std::vector<KeptActor> away_;
    std::set<Key> waiting_;
    std::set<Key> left_behind_;
    std::vector<sheaf::ScopedSubscription> subscriptions_;
};

}  // namespace sim
