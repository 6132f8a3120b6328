#pragma once

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/detail/property_slot.hpp>
#include <sheaf/core/detail/value_io.hpp>
#include <sheaf/core/export.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace sheaf::detail {

/// An element's id, which never changes and is never reused, and its sort order within an array.
struct ElementKey {
    std::uint64_t id = 0;
    std::int64_t order = 0;

    /// The order that an appended element gets. The wire omits an order that equals this.
    static constexpr std::int64_t natural_order(std::uint64_t id) { return static_cast<std::int64_t>(id << 20U); }
};

using ElementSink = FunctionRef<void(ElementKey, FunctionRef<void(ValueWriter&)>)>;

/// The type-erased base of replicated arrays and maps. It records which elements were edited.
class SHEAF_CORE_API Container : public PropertySlot {
public:
    /// Runs `handler` after each update that edits the container, for as long as the result lives.
    ScopedSubscription subscribe(std::function<void()> handler) const;
    /// The same, for as long as `listener` lives.
    Subscription subscribe(const Object& listener, std::function<void()> handler) const;

protected:
    Container();
    Container(const Container& other);
    virtual ~Container();

    std::uint64_t take_id() { return next_id_++; }
    /// Counts an edit and returns whether the caller should record it. After too many, recording stops and replication
    /// compares all elements instead.
    bool note_edit(std::size_t size);
    void note_removal(std::uint64_t id, std::size_t size);

private:
    friend struct ContainerAccess;

    virtual void visit_all(ElementSink sink) const = 0;
    virtual void visit_edited(ElementSink sink) const = 0;
    virtual void forget_edited() = 0;

    // These apply an update on a client: insert or overwrite an element, remove one, remove all. They mark nothing as
    // dirty. The elements may be out of order until `finish_update`.
    virtual void place(ElementKey key, ValueReader& element) = 0;
    virtual void displace(ElementKey key, ValueReader& element) = 0;
    virtual void displace_all() = 0;
    virtual void finish_update() {}

    std::vector<std::uint64_t> removed_;
    std::uint64_t next_id_ = 1;
    std::size_t edits_ = 0;
    bool edits_dropped_ = false;
};

/// Replication's interface to a container. It is a separate class so that users do not see these functions.
struct SHEAF_CORE_API ContainerAccess {
    Container& container;

    bool has_edits() const { return container.edits_ > 0; }
    /// If true, `removed` and `visit_edited` are incomplete, so use `visit_all`.
    bool edits_dropped() const { return container.edits_dropped_; }
    const std::vector<std::uint64_t>& removed() const { return container.removed_; }
    void visit_all(ElementSink sink) const { container.visit_all(sink); }
    void visit_edited(ElementSink sink) const { container.visit_edited(sink); }
    void forget_edits() const;
    /// Makes replication compare all elements.
    void drop_edits() const { container.edits_dropped_ = true; }

    void place(ElementKey key, ValueReader& element) const;
    void displace(ElementKey key, ValueReader& element) const { container.displace(key, element); }
    void displace_all() const { container.displace_all(); }
    void finish_update() const { container.finish_update(); }
};

}  // namespace sheaf::detail
