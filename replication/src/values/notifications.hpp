#pragma once

#include "values/blob.hpp"
#include "values/class_layout.hpp"
#include "values/value_copies.hpp"
#include "wire/field_codec.hpp"

#include <sheaf/core/object/object.hpp>

#include <array>
#include <memory>
#include <span>
#include <vector>

namespace sheaf::detail {

/// Queues an update's `on_rep`s, element callbacks and change signals until all of the update is applied.
class Notifications {
public:
    /// Whether anybody listens. The functions below are only worth calling if so.
    static bool is_watched(const Object& object, std::size_t property);

    void number_changed(Object& object, std::size_t property, std::span<const Lane> previous);
    void blob_changed(Object& object, std::size_t property, Blob previous);
    /// `element` is the last value for a removal; `previous` matters only for a change.
    void element_changed(Object& object, std::size_t property, ElementEvent event, ElementKey key, Blob element,
                         Blob previous = {});
    /// The events for an element that is about to be set. `held` is null if it is new. For callbacks with indices, one
    /// that changes places is removed and added again.
    void element_set(Object& object, std::size_t property, ElementKey key, const Blob& value, const ElementCopy* held);
    /// One event for each element, as the container comes into view or goes out of it.
    void all_elements_changed(Object& object, std::size_t property, ElementEvent event, const ContainerCopy& copy);
    /// For an object of the level: adds the elements that its arrays start with, where the callbacks take indices.
    void add_initial_elements(Object& object, const ClassLayout& layout, const Snapshot& values,
                              FunctionRef<bool(std::size_t)> is_shown);

    /// Encloses the `element_changed` calls of one edit of `copy`. If the callbacks take indices, it works those out as
    /// it ends, and puts the calls into the order in which they hold.
    class EditScope {
    public:
        /// It does nothing if `notifications` is null.
        EditScope(Notifications* notifications, const Property& property, const ContainerCopy& copy);
        EditScope(const EditScope&) = delete;
        EditScope& operator=(const EditScope&) = delete;
        ~EditScope();

    private:
        Notifications* notifications_;
        const ContainerCopy& copy_;
        ContainerCopy::Orders orders_before_;
        std::size_t first_change_ = 0;
    };

    /// Runs them for older objects first, which puts outers first. An object's properties go in declared order, once
    /// each.
    void run(TargetOfGuid target_of_guid);
    /// The same for one object and all inside it, ahead of the rest, as it is about to end. A callback may call this.
    void run_inside(const Object& object, TargetOfGuid target_of_guid);
    /// Drops what is queued for the object.
    void forget(const Object& object);

private:
    struct Serialised {
        Blob previous;
        ElementEvent event = ElementEvent::changed;
        ElementKey key{};
        Blob element{};
        std::size_t index = 0;
    };
    struct Change {
        AnchorPtr object;
        std::uint64_t serial = 0;
        std::size_t property = 0;
        std::size_t arrival = 0;
        Lanes previous_lanes{};
        std::unique_ptr<Serialised> serialised{};  ///< Null for a number.
    };

    Change& add(Object& object, std::size_t property);
    void sort();
    static void run_all(std::span<const Change> changes, TargetOfGuid target_of_guid);
    static void run_property(std::span<const Change> changes, TargetOfGuid target_of_guid);
    static bool is_unchanged(Object& object, const Property& property, const Change& since);
    static void run_elements(Object& object, const Property& property, std::span<const Change> changes,
                             TargetOfGuid target_of_guid);

    std::vector<Change> changes_;
    bool is_sorted_ = true;
};

}  // namespace sheaf::detail
