#include "base/raise.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>

namespace sheaf {

void Subsystem::sheaf_describe(ClassBuilder<Self>& type) {
    type.abstract();
}

Subsystem* Subsystem::sheaf_require(const Class& type) {
    if (sheaf_holder_ == nullptr || !sheaf_holder_->is_initialised()) {
        detail::raise<std::logic_error>("{} can require {} only from on_init on", path(), type.class_name());
    }
    return sheaf_holder_->require(type);
}

void Subsystem::on_created_from_replication() {
    if (SubsystemCollection* collection = outer()->owned_collection()) collection->adopt(*this);
}

void Subsystem::on_destroyed_from_replication() {
    if (sheaf_holder_ != nullptr) sheaf_holder_->release(*this);
}

void Subsystem::sheaf_life_ends(EndPlayReason /*reason*/) {
    if (sheaf_holder_ != nullptr) sheaf_holder_->release(*this);
}

void Subsystem::sheaf_request_ticks() {
    if (sheaf_holder_ != nullptr) sheaf_holder_->request_ticks();
}

void GameSubsystem::sheaf_describe(ClassBuilder<Self>& type) {
    type.abstract();
}

void EngineSubsystem::sheaf_describe(ClassBuilder<Self>& type) {
    type.abstract().within<Engine>();
}

void EditorSubsystem::sheaf_describe(ClassBuilder<Self>& type) {
    type.abstract().within<Editor>();
}

void GameInstanceSubsystem::sheaf_describe(ClassBuilder<Self>& type) {
    type.abstract().within<GameInstance>();
}

void WorldSubsystem::sheaf_describe(ClassBuilder<Self>& type) {
    type.abstract().within<World>();
}

void LocalPlayerSubsystem::sheaf_describe(ClassBuilder<Self>& type) {
    type.abstract().within<LocalPlayer>();
}

LocalPlayer& LocalPlayerSubsystem::local_player() const {
    return static_cast<LocalPlayer&>(*outer());
}

const Class& detail::SheafCollectionOwner::class_in_engine(const ClassKey& key) const {
    return sheaf_collection_.owner().engine().parts().classes.get(key);
}

}  // namespace sheaf
