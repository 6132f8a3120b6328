#pragma once

#include "simulation/actor_history.hpp"

#include <sheaf/core/detail/anchor.hpp>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail::simulation {

/// A player who returns under a new name is `ada~2` in the match, and still `ada` in the steps.
inline constexpr char name_suffix_mark = '~';

/// The labels by which steps name the objects that one client holds at one moment: `shop` for a placed actor, `shop's
/// Item` for what is inside it, `ada's Hero` for what a player owns, and else the class. The second of a kind is
/// `Item #2`. Unlike a GUID, a label keeps its meaning when the shrinker removes other steps.
///
/// `unseen bob's Hero` is an object that the server has and this client lacks, as the target of a pending reference is.
class ObjectNames {
public:
    struct Entry {
        std::string label;
        Object* object = nullptr;
    };

    ObjectNames(const Engine& client, const Engine& server, const ActorHistory& history);

    /// The client's replicated objects.
    [[nodiscard]] const std::vector<Entry>& held() const { return held_; }
    /// These are the server's objects.
    [[nodiscard]] const std::vector<Entry>& unseen() const;

    /// Null if the client holds none of that kind. A number that is too high stands for the last.
    [[nodiscard]] Object* find(std::string_view label) const;
    /// The same for a reference, which may also be to an unseen object.
    [[nodiscard]] std::optional<AnchorPtr> refer_to(std::string_view label) const;

private:
    [[nodiscard]] std::vector<Entry> label_all(const std::vector<Object*>& objects, std::string_view prefix) const;

    const Engine& server_;
    const ActorHistory& history_;
    std::vector<Entry> held_;
    mutable std::optional<std::vector<Entry>> unseen_;
};

/// `Item` for `Item #2`.
[[nodiscard]] std::string_view without_number(std::string_view label);
/// `ada's Hero` for `bob's Hero`, if `names` gives `ada` for `bob`.
[[nodiscard]] std::string with_holder_renamed(std::string label, const std::map<std::string, std::string>& names);

}  // namespace sheaf::detail::simulation
