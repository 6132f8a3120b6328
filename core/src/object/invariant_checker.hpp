#pragma once

#include <set>
#include <string>
#include <utility>

namespace sheaf {

class Engine;
class Object;

namespace detail {

struct Invariant;

/// Checks what `ClassBuilder::invariant` lists. It is off unless the engine is strict or under test, and then costs a
/// tick one branch.
class InvariantChecker {
public:
    explicit InvariantChecker(Engine& engine);

    void enable() { is_enabled_ = true; }
    /// Call it at the end of a tick. A broken invariant is reported once for each class, and fails a strict engine.
    void check() {
        if (is_enabled_) check_all();
    }

private:
    void check_all();
    void check_in(const Object& object);
    void report(const Object& object, const Invariant& invariant);

    Engine& engine_;
    bool is_enabled_;
    std::set<std::pair<std::string, std::string>> reported_;  ///< The class's name, and the invariant's.
};

}  // namespace detail
}  // namespace sheaf
