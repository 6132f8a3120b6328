#pragma once

#include <sheaf/sheaf.hpp>

/// The family of the rules that concern all players: parties, trades and administration.
class RealmSubsystem : public sheaf::GameSubsystem {
    SHEAF_CLASS(RealmSubsystem, sheaf::GameSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.abstract(); }
};

/// The Manager. content/levels/camp.toml places one.
class Realm : public sheaf::ManagerActor<RealmSubsystem> {
    SHEAF_CLASS(Realm, sheaf::ManagerActor<RealmSubsystem>);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};
