#pragma once

#include "values/blob.hpp"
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
    void element_changed(Object& object, std::size_t property, ElementEvent event, std::uint64_t id, Blob element,
                         Blob previous = {});

    /// Runs them for older objects first, which puts outers first. An object's properties go in declared order, once
    /// each.
    void run(TargetOfGuid target_of_guid);
    /// The same for one object and all inside it, ahead of the rest, as it is about to end. A callback may call this.
    void run_inside(const Object& object, TargetOfGuid target_of_guid);

private:
    struct Serialised {
        Blob previous;
        ElementEvent event = ElementEvent::changed;
        std::uint64_t element_id = 0;
        Blob element{};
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
    static void run_elements(Object& object, const Property& property, std::span<const Change> changes,
                             TargetOfGuid target_of_guid);

    std::vector<Change> changes_;
    bool is_sorted_ = true;
};

}  // namespace sheaf::detail
