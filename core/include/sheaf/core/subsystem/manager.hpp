#pragma once

#include <sheaf/core/subsystem/collection_owner.hpp>
#include <sheaf/core/world/actor.hpp>
#include <sheaf/core/world/component.hpp>

namespace sheaf {
namespace detail {

template <class Base, class Family>
class SheafManager : public Base, public CollectionOwner<Family> {
protected:
    /// Initialises the collection. If an override does not call this version, that happens right after it returns.
    void on_begin_play() override {
        if (this->collection().is_automatic()) this->collection().init();
    }
    /// Uninitialises the collection. If an override does not call this version, that happens right after it returns.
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
