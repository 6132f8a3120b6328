#pragma once

#include "hero.hpp"

/// The way into a dungeon. Each party gets its own copy of that level, which no other player loads or sees.
class Entrance : public sheaf::Actor {
    SHEAF_CLASS(Entrance, sheaf::Actor);

public:
    sheaf::Result<void> enter() const;

private:
    static void describe(sheaf::ClassBuilder<Self>& type);
    sheaf::Level& dungeon_of(const std::string& party) const;

    std::string leads_to_;
};

/// The way out, where heroes also arrive. Each dungeon's file places one, and it removes its level once that is empty.
class Exit : public sheaf::Actor {
    SHEAF_CLASS(Exit, sheaf::Actor);

public:
    /// After a logout or a restart, a hero starts at the camp. The dungeon waits so long for them to come back in.
    static constexpr sheaf::Seconds patience = 60s;

    sheaf::Result<void> leave() const;

private:
    static void describe(sheaf::ClassBuilder<Self>& type);
    void on_begin_play() override;
    void close_if_empty_after(sheaf::Seconds delay);
    sheaf::Level& dungeon() const { return *find_outer<sheaf::Level>(); }

    sheaf::Subscription closing_;
};
