#pragma once

#include "feature/request_counts.hpp"

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/subsystem/subsystem_collection.hpp>

#include <vector>

namespace sheaf::detail {

/// The requests for subsystems, and the subsystems that were made for them.
class SubsystemRequests {
public:
    /// `owner_class` is null if it is not loaded.
    static Result<void> check_fit(const Class* owner_class, const Class& subsystem_class);

    bool empty() const { return counts_.empty(); }
    /// Returns true if no equal request is held. The caller must then call `apply_to_existing`.
    bool add(const Request& request) { return counts_.add(request); }
    void remove(const Request& request);

    /// Applies the request to the initialised collections in and under `root`.
    void apply_to_existing(const Request& request, const Object& root);
    /// Adds each subsystem that is requested for the collection's owner.
    void apply_to(SubsystemCollection& collection);

private:
    void add_to(SubsystemCollection& collection, const Class& type);

    RequestCounts counts_;
    std::vector<Ref<Subsystem>> added_;
};

}  // namespace sheaf::detail
