#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/subsystem/subsystem.hpp>

namespace sheaf {

class LocalPlayer;

/// One for each engine, from when its module loads until that unloads.
class SHEAF_CORE_API EngineSubsystem : public Subsystem {
    SHEAF_CLASS(EngineSubsystem, Subsystem);
    static void sheaf_describe(ClassBuilder<Self>& type);
};

/// As an engine subsystem, but only in authoring tools such as `sheaf-check`.
class SHEAF_CORE_API EditorSubsystem : public Subsystem {
    SHEAF_CLASS(EditorSubsystem, Subsystem);
    static void sheaf_describe(ClassBuilder<Self>& type);
};

/// One for each game instance, so it outlives travel. It may be `replicated()`.
class SHEAF_CORE_API GameInstanceSubsystem : public Subsystem {
    SHEAF_CLASS(GameInstanceSubsystem, Subsystem);
    static void sheaf_describe(ClassBuilder<Self>& type);
};

/// One for each world, initialised before the level's actors begin play. It may be `replicated()`.
class SHEAF_CORE_API WorldSubsystem : public Subsystem {
    SHEAF_CLASS(WorldSubsystem, Subsystem);
    static void sheaf_describe(ClassBuilder<Self>& type);
};

/// One for each local player.
class SHEAF_CORE_API LocalPlayerSubsystem : public Subsystem {
    SHEAF_CLASS(LocalPlayerSubsystem, Subsystem);
    static void sheaf_describe(ClassBuilder<Self>& type);

public:
    LocalPlayer& local_player() const;
};

}  // namespace sheaf
