#pragma once

#include <sheaf/core/subsystem/collection_owner.hpp>
#include <sheaf/core/world/actor.hpp>
#include <sheaf/core/world/component.hpp>

namespace sheaf {
namespace detail {

template <class Base, class Family>
class SheafManager : public Base, public CollectionOwner<Family> {
protected:
    /// Inits the collection. An override that does not call this has it done right after.
    void on_begin_play() override {
        if (this->collection().is_automatic()) this->collection().init();
    }
    /// Uninits the collection. An override that does not call this has it done right after.
    void on_end_play(EndPlayReason /*reason*/) override {
        if (this->collection().is_automatic()) this->collection().uninit();
    }
};

}  // namespace detail

/// A component that owns a collection of the subsystems derived from `Family`.
template <class Family>
class Manager : public detail::SheafManager<Component, Family> {};

/// An actor that owns a collection of the subsystems derived from `Family`.
template <class Family>
class ManagerActor : public detail::SheafManager<Actor, Family> {};

}  // namespace sheaf
