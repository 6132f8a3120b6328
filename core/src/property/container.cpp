#include <sheaf/core/detail/container.hpp>

#include <algorithm>
#include <utility>

namespace sheaf::detail {
namespace {

ChangeSignal::Handler ignoring_previous(std::function<void()> handler) {
    return [handler = std::move(handler)](const void* /*previous*/) { handler(); };
}

}  // namespace

Container::Container() : PropertySlot("ReplicatedArray or ReplicatedMap") {}
Container::Container(const Container& other) : PropertySlot(other), next_id_(other.next_id_) {}
Container::~Container() = default;

ScopedSubscription Container::subscribe(std::function<void()> handler) const {
    return change_signal().subscribe(ignoring_previous(std::move(handler)));
}

Subscription Container::subscribe(const Object& listener, std::function<void()> handler) const {
    return change_signal().subscribe(listener, ignoring_previous(std::move(handler)));
}

bool Container::note_edit(std::size_t size) {
    mark_dirty();
    // The edits of a container that does not replicate are never collected, so the lists need a bound.
    if (++edits_ > 2 * size + 64) edits_dropped_ = true;
    return !edits_dropped_;
}

void Container::note_removal(std::uint64_t id, std::size_t size) {
    if (note_edit(size)) removed_.push_back(id);
}

void ContainerAccess::forget_edits() const {
    container.forget_edited();
    container.removed_.clear();
    container.edits_ = 0;
    container.edits_dropped_ = false;
}

void ContainerAccess::place(ElementKey key, ValueReader& element) const {
    container.next_id_ = std::max(container.next_id_, key.id + 1);
    container.place(key, element);
}

}  // namespace sheaf::detail
