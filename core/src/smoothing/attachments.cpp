#include "smoothing/attachments.hpp"

#include "base/raise.hpp"
#include "smoothing/attachment.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/world_access.hpp>

#include <glm/gtc/quaternion.hpp>

#include <algorithm>

namespace sheaf {

namespace detail {
namespace {

/// It bounds the recursion, also for a chain or a cycle that a peer or a save has made.
constexpr int longest_chain = 32;

struct Pose {
    Vec3 location{0};
    Quat orientation{1, 0, 0, 0};

    /// Where something is that has this pose in the terms of `parent`.
    [[nodiscard]] Pose within(const Pose& parent) const {
        return {parent.location + parent.orientation * location, parent.orientation * orientation};
    }
};

/// An actor's location and rotation are its first properties.
constexpr std::size_t location_index = 0;
constexpr std::size_t rotation_index = 1;

std::size_t orientation_index(const Actor& actor) {
    const std::vector<Property>& properties = actor.type().info().properties;
    const auto own = std::ranges::find_if(properties, &Property::is_orientation);
    return own != properties.end() ? static_cast<std::size_t>(own - properties.begin()) : rotation_index;
}

Replicated<Quat>& orientation_at(const Actor& actor, std::size_t index) {
    return static_cast<Replicated<Quat>&>(actor.type().info().properties[index].slot(const_cast<Actor&>(actor)));
}

/// `read` takes an interpolated `Replicated` and gives its value. The others give the exact one.
template <class Read>
Pose pose_of(const Actor& actor, const Read& read) {
    const auto value_of = [&](const auto& member, std::size_t index) {
        return actor.type().info().properties[index].is_interpolated() ? read(member) : member.get();
    };
    const std::size_t index = orientation_index(actor);
    return {value_of(actor.location, location_index),
            index == rotation_index ? to_quat(value_of(actor.rotation, index))
                                    : glm::normalize(value_of(orientation_at(actor, index), index))};
}

Pose exact_pose(const Actor& actor) {
    return pose_of(actor, [](const auto& member) { return member.get(); });
}

template <class Read>
Pose pose_of_child(const SheafAttachment& attachment, const Actor& parent, const Read& read) {
    return Pose{read(attachment.offset), to_quat(read(attachment.turn))}.within(pose_of(parent, read));
}

Point point_in(const Pose& pose, const Interpolated& value) {
    if (value.index() == location_index) return pose.location;
    const Rotator rotation = to_rotator(pose.orientation);
    return read_point(value.property().format,
                      value.index() == rotation_index ? static_cast<const void*>(&rotation) : &pose.orientation);
}

void for_each_in_pose(const Actor& actor, FunctionRef<void(Interpolated&)> visit) {
    if (!NetView(actor).is_smoothed()) return;
    const std::size_t orientation = orientation_index(actor);
    for (Interpolated& each : smoothed_state_of(actor).interpolated) {
        if (each.index() == location_index || each.index() == orientation) visit(each);
    }
}

/// Whether each client that sees the child also has the parent to draw it on.
bool is_seen_wherever(const Actor& parent, const Actor& child) {
    return parent.is_replicated() && parent.outer() == child.outer() &&
           (ActorAccess::relevance(parent).rule == Relevance::Rule::always ||
            (ActorAccess::relevance_leader(child) == &parent && child.relevance().rule != Relevance::Rule::combined &&
             (child.owning_connection() == nullptr || child.owning_connection() == parent.owning_connection())));
}

void follow_parent(SheafAttachment& attachment) {
    Actor& child = attachment.child();
    const Actor* parent = attachment.parent.get().get();
    const bool is_derived = parent != nullptr && is_seen_wherever(*parent, child);
    for_each_in_pose(child, [&](Interpolated& each) { each.set_attached(parent != nullptr, is_derived); });
    if (parent == nullptr) return;

    const Pose pose = pose_of_child(attachment, *parent, [](const auto& member) { return member.get(); });
    const auto assign = [](auto& member, const auto& value) {
        if (member.get() != value) member = value;
    };
    assign(child.location, pose.location);
    if (const std::size_t index = orientation_index(child); index == rotation_index)
        assign(child.rotation, to_rotator(pose.orientation));
    else
        assign(orientation_at(child, index), pose.orientation);
}

void draw_on_parent(SheafAttachment& attachment) {
    constexpr auto source = Interpolated::Source::attachment;
    const Actor* parent = attachment.parent.get().get();
    const Pose pose = parent != nullptr
                          ? pose_of_child(attachment, *parent, [](const auto& member) { return member.smoothed(); })
                          : Pose();
    for_each_in_pose(attachment.child(), [&](Interpolated& each) {
        each.set_attached(parent != nullptr, false);
        parent != nullptr ? each.drive(source, point_in(pose, each), Fades::usual_time)
                          : each.release(source, Fades::usual_time);
    });
}

}  // namespace

void Attachments::add_if_attachment(Object& object) {
    if (object.is_a<SheafAttachment>()) all_.push_back(AnchorPtr::of(&object));
}

void Attachments::follow_parents() {
    if (!all_.empty()) place_all(true, follow_parent);
}

void Attachments::draw() {
    place_all(false, draw_on_parent);
}

void Attachments::place_all(bool has_authority, Place place) {
    ++pass_;
    std::erase_if(all_, [](const AnchorPtr& each) { return each.object() == nullptr; });
    for (const AnchorPtr& each : all_) {
        auto& attachment = static_cast<SheafAttachment&>(*each.object());
        if (attachment.has_authority() == has_authority && is_in_play(attachment))
            run_callback(attachment, "following its parent", [&] { place_chain(attachment, place, 0); });
    }
}

void Attachments::place_chain(SheafAttachment& attachment, Place place, int depth) const {
    if (std::exchange(attachment.placed_in, pass_) == pass_) return;
    const Actor* parent = attachment.parent.get().get();
    auto* above = parent != nullptr && depth < longest_chain ? parent->find_inner<SheafAttachment>() : nullptr;
    if (above != nullptr && above->has_authority() == attachment.has_authority()) place_chain(*above, place, depth + 1);
    place(attachment);
}

Point Attachments::seen_by(const Connection& viewer, const Actor& child, const Interpolated& value) {
    const auto read = [&](const auto& member) { return member.as_seen_by(viewer); };
    Pose pose;
    const Actor* root = &child;
    int depth = 0;
    for (; root->attach_parent() != nullptr && depth < longest_chain; root = root->attach_parent(), ++depth) {
        const auto& attachment = *root->find_inner<SheafAttachment>();
        pose = pose.within({read(attachment.offset), to_quat(read(attachment.turn))});
    }
    return point_in(pose.within(depth == 0 || depth == longest_chain ? exact_pose(*root) : pose_of(*root, read)),
                    value);
}

}  // namespace detail

void Actor::attach_to(Actor& parent) {
    const detail::Pose own = detail::exact_pose(*this);
    const detail::Pose base = detail::exact_pose(parent);
    const Quat inverse = glm::conjugate(base.orientation);
    attach_to(parent, inverse * (own.location - base.location), inverse * own.orientation);
}

void Actor::attach_to(Actor& parent, Vec3 offset, Quat turn) {
    if (!has_authority())
        detail::raise<std::logic_error>("{} cannot be attached: only the authority can do that", path());
    int depth = 0;
    for (const Actor* above = &parent; above != nullptr; above = above->attach_parent()) {
        if (above == this) detail::raise("{} cannot be attached to {}, which moves with it", path(), parent.path());
        if (++depth > detail::longest_chain)
            detail::raise("{} cannot be attached to {}: it would have more than {} parents", path(), parent.path(),
                          detail::longest_chain);
    }
    auto* attachment = find_inner<detail::SheafAttachment>();
    if (attachment == nullptr) attachment = &create_subobject<detail::SheafAttachment>();
    if (attach_parent() == &parent) {
        attachment->offset = offset;
        attachment->turn = to_rotator(turn);
    } else {
        attachment->parent = Ref(parent);
        attachment->offset.teleport(offset);
        attachment->turn.teleport(to_rotator(turn));
    }
    detail::follow_parent(*attachment);
}

void Actor::detach_from_parent() {
    if (!has_authority())
        detail::raise<std::logic_error>("{} cannot be detached: only the authority can do that", path());
    auto* attachment = find_inner<detail::SheafAttachment>();
    if (attachment == nullptr) return;
    // The parent may have moved in this tick.
    detail::follow_parent(*attachment);
    attachment->parent = nullptr;
    detail::follow_parent(*attachment);
}

Actor* Actor::attach_parent() const {
    const auto* attachment = find_inner<detail::SheafAttachment>();
    return attachment != nullptr ? attachment->parent.get().get() : nullptr;
}

}  // namespace sheaf
