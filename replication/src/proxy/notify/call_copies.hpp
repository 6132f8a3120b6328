#pragma once

#include "proxy/apply/replica.hpp"

#include <sheaf/core/detail/function_ref.hpp>

#include <map>
#include <span>
#include <vector>

namespace sheaf::detail {

/// The values that an update has brought for objects that other channels hold, for the sake of calls on them.
///
/// Suppose that a sword is called in a bag, then in a chest, and then moves out of sight. Each bunch has a copy of it
/// that is new enough for that bunch's calls. Nothing tells which copy is the newer, since a closing bunch may have
/// been encoded long before the other. So each call runs on the values that came with it.
class CallCopies {
public:
    explicit CallCopies(ReplicaWriter& writer) : writer_(writer) {}

    /// `head` is that of the channel that carried the values.
    void add(Object& object, const Object* head, std::span<const Field> values);
    /// Once all of the update is applied: forgets the objects whose own values are known to be the newest.
    void keep_only(FunctionRef<bool(Object&)> needs_copies);
    /// Before a call that the channel of `head` carried. Returns whether it has written to the target.
    Result<bool> prepare(Object& target, const Object* head);

    [[nodiscard]] bool empty() const { return entries_.empty(); }
    void clear() { entries_.clear(); }

private:
    struct Entry {
        Object* object = nullptr;  ///< No object is freed before `clear`.
        std::map<const Object*, std::vector<Field>> by_head;
        std::vector<Field> own;                       ///< For the calls of any other channel.
        const std::vector<Field>* current = nullptr;  ///< Those that the object has now.
    };

    ReplicaWriter& writer_;
    std::map<NetGuid, Entry> entries_;
};

}  // namespace sheaf::detail
