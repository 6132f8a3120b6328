#include "base/raise.hpp"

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
    sheaf_join_collection();
}

void Subsystem::on_destroyed_from_replication() {
    sheaf_leave_collection();
}

void Subsystem::sheaf_life_ends(EndPlayReason /*reason*/) {
    sheaf_leave_collection();
}

void Subsystem::sheaf_join_collection() {
    SubsystemCollection* collection = outer()->owned_collection();
    if (sheaf_holder_ != nullptr || collection == nullptr || is_destroying()) return;
    // The server replaced its instance, and the old one's deletion is still to come.
    if (Subsystem* replaced = collection->instance_of(type())) collection->release(*replaced);
    collection->hold(*this);
    collection->initialise(*this);
}

void Subsystem::sheaf_leave_collection() {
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
    return sheaf_collection_.class_for(key);
}

}  // namespace sheaf
