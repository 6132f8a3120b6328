#pragma once

#include "smoothing/point.hpp"

#include <sheaf/core/object/object.hpp>

#include <cstdint>
#include <vector>

namespace sheaf::detail {

class Interpolated;
class SheafAttachment;

/// Places each attached actor on its parent: really on the authority, and as it is drawn on a client.
class Attachments {
public:
    void add_if_attachment(Object& object);
    [[nodiscard]] bool empty() const { return all_.empty(); }

    /// Sets the transforms of the actors that this side is the authority of.
    void follow_parents();
    /// Sets what a client draws for the others.
    void draw();

    /// On the authority: what that player drew for a property of the actor that `is_attached`.
    static Point seen_by(const Connection& viewer, const Actor& child, const Interpolated& value);

private:
    using Place = void (*)(SheafAttachment&);

    void place_all(bool has_authority, Place place);
    /// Places its parents first.
    void place_chain(SheafAttachment& attachment, Place place, int depth) const;

    std::vector<AnchorPtr> all_;
    std::uint64_t pass_ = 0;
};

}  // namespace sheaf::detail
