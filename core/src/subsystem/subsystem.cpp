#include "base/raise.hpp"

#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>

namespace sheaf {

void Subsystem::describe(ClassBuilder<Self>& type) {
    type.abstract();
}

Subsystem* Subsystem::require(const Class& type) {
    if (holder_ == nullptr || !holder_->is_initialised()) {
        detail::raise<std::logic_error>("{} can require {} only from on_init on", path(), type.class_name());
    }
    return holder_->require(type);
}

void Subsystem::on_created_from_replication() {
    join_collection();
}

void Subsystem::on_destroyed_from_replication() {
    leave_collection();
}

void Subsystem::life_ends(EndPlayReason /*reason*/) {
    leave_collection();
}

void Subsystem::join_collection() {
    SubsystemCollection* collection = outer()->owned_collection();
    if (holder_ != nullptr || collection == nullptr || is_destroying()) return;
    // The server replaced its instance, and the old one's deletion is still to come.
    if (Subsystem* replaced = collection->instance_of(type())) collection->release(*replaced);
    collection->hold(*this);
    collection->initialise(*this);
}

void Subsystem::leave_collection() {
    if (holder_ != nullptr) holder_->release(*this);
}

void Subsystem::request_ticks() {
    if (holder_ != nullptr) holder_->request_ticks();
}

void GameSubsystem::describe(ClassBuilder<Self>& type) {
    type.abstract();
}

void EngineSubsystem::describe(ClassBuilder<Self>& type) {
    type.abstract().within<Engine>();
}

void EditorSubsystem::describe(ClassBuilder<Self>& type) {
    type.abstract().within<Editor>();
}

void GameInstanceSubsystem::describe(ClassBuilder<Self>& type) {
    type.abstract().within<GameInstance>();
}

void WorldSubsystem::describe(ClassBuilder<Self>& type) {
    type.abstract().within<World>();
}

void LocalPlayerSubsystem::describe(ClassBuilder<Self>& type) {
    type.abstract().within<LocalPlayer>();
}

LocalPlayer& LocalPlayerSubsystem::local_player() const {
    return static_cast<LocalPlayer&>(*outer());
}

const Class& detail::AnyCollectionOwner::class_in_engine(const ClassKey& key) const {
    return collection_.class_for(key);
}

}  // namespace sheaf
