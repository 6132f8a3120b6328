#pragma once

#include "read/record.hpp"

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::trace {

struct TracedRpc {
    std::string name;
    std::string kind;  ///< `server`, `client` or `multicast`.
    bool is_reliable = false;
    bool is_request = false;
    bool is_open_to_all = false;
    bool is_at_view_time = false;
};

struct TracedClass {
    /// Null if it has no call of that name.
    [[nodiscard]] const TracedRpc* find_rpc(std::string_view name) const;

    bool is_listed = false;  ///< If not, all that is known of it is the calls that the bunches name.
    std::string parent;
    bool is_abstract = false;
    std::string only_on;
    std::vector<TracedRpc> rpcs;  ///< In the order of their indices, if it is listed.
    std::vector<std::string> predicted;
    Value extrapolated;  ///< The tolerances, by property.
    std::vector<std::string> fields;
};

/// The classes of the server's modules.
class ClassTable {
public:
    using Classes = std::map<std::string, TracedClass, std::less<>>;

    /// Takes a record of the server's trace.
    void learn(const Content& content);

    /// For a class that is not known it gives one with no members.
    [[nodiscard]] const TracedClass& operator[](std::string_view name) const;
    [[nodiscard]] const Classes& all() const { return classes_; }
    /// Without Sheaf's own. It is empty in a trace from before modules were described.
    [[nodiscard]] const std::vector<std::string>& modules() const { return modules_; }
    /// True for the class itself too.
    [[nodiscard]] bool derives_from(std::string_view name, std::string_view base) const;

private:
    void learn_module(const Event& module);
    void learn_calls(const Bunch& bunch);

    Classes classes_;
    std::vector<std::string> modules_;
    TracedClass unknown_;
};

}  // namespace sheaf::trace
