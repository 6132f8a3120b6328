#pragma once

#include <sheaf/core/object/class_builder.hpp>
#include <sheaf/core/world/actor.hpp>

namespace sheaf::detail {

/// Ties the actor that it is in to a parent. It is made by the first `Actor::attach_to`, so other actors pay nothing.
class SheafAttachment final : public Object {
    SHEAF_CLASS(SheafAttachment, Object);
    static void sheaf_describe(ClassBuilder<Self>& type) {
        type.replicated().saved().within<Actor>();
        type.property<&Self::parent>("parent").saved();
        type.property<&Self::offset>("offset").precision(0.001).interpolated().saved();
        type.property<&Self::turn>("turn").interpolated().saved();
    }

public:
    Replicated<Ref<Actor>> parent;
    // In the parent's own terms.
    Replicated<Vec3> offset = Vec3(0);
    Replicated<Rotator> turn;  ///< No `Quat`, whose encoding is the game's if it has a cereal function for it.

    [[nodiscard]] Actor& child() const { return static_cast<Actor&>(*outer()); }

    /// The last pass of `Attachments` that has placed the child.
    std::uint64_t placed_in = 0;
};

}  // namespace sheaf::detail
