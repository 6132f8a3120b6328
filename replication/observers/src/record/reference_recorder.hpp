#pragma once

#include "record/decision_writer.hpp"

#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace sheaf::detail {

/// Notes which references a client holds without their targets. It looks at a reference only when its value changes, or
/// a decision about its holder's actor or its target's may have.
class ReferenceRecorder {
public:
    ReferenceRecorder(const AuthorityView& view, DecisionWriter& out) : view_(view), out_(out) {}

    /// As `ValueRecorder::ChangeHandler`.
    void on_value_changed(const ObjectRecord& holder, std::size_t property, const Blob* value);
    /// The client has acked a name, which may be the target that it lacked.
    void on_exports_changed(const ClientConnection& client) { with_new_exports_.insert(client.index); }
    void forget(const ClientConnection& client);
    /// After a send. The pairs are sorted, and their connections exist.
    void record(std::span<const DecisionPair> pairs);

private:
    /// One property of one object.
    struct Holder {
        ActorId actor = 0;
        NetGuid object{};
        std::size_t property = 0;

        auto operator<=>(const Holder&) const = default;
    };
    struct Reference {
        Holder holder;
        NetGuid target;
    };
    struct Pending {
        std::string name;  ///< The property's. Its class may be gone by the time that it is resolved.
        std::set<NetGuid> targets{};
        NetGuid written{};  ///< The lowest target, as of the last decision.
    };
    using Key = std::pair<Holder, ConnectionIndex>;

    void list_held(const ObjectRecord& holder);
    void list_referrers(const Object& target);
    void check_pairs_of_actor(std::span<const DecisionPair> pairs);
    void check(const Reference& reference, const ClientConnection& client);
    /// The holder's record, if it lives and the client holds that property.
    [[nodiscard]] const ObjectRecord* find_shown(const Holder& holder, const ClientConnection& client) const;
    void review(const Key& key);

    const AuthorityView& view_;
    DecisionWriter& out_;
    std::map<Key, Pending> pending_;
    std::set<Key> to_review_;
    std::set<ConnectionIndex> with_new_exports_;
    std::vector<Reference> written_;  ///< Since the last send.
    std::vector<Reference> listed_;   ///< Those from and to one actor.
};

}  // namespace sheaf::detail
