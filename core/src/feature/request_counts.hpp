#pragma once

#include <sheaf/core/object/class.hpp>

#include <cstddef>
#include <set>
#include <string>
#include <vector>

namespace sheaf::detail {

/// A request that each instance of `target` get an instance of `added`. Both are class names, so that their modules may
/// be loaded later or unloaded.
struct Request {
    std::string target;
    std::string added;

    bool operator==(const Request&) const = default;
};

/// Whether the object's class or one of its ancestors has that name.
bool is_named_class(const Object& object, std::string_view class_name);

/// A reference count for each request.
class RequestCounts {
public:
    /// Returns true if the count was zero.
    bool add(const Request& request);
    /// Returns true if the count is now zero.
    bool remove(const Request& request);
    bool empty() const { return counts_.empty(); }

    /// The loaded classes that are requested for `object`, oldest request first. One may appear twice.
    std::vector<const Class*> classes_for(const Object& object) const;
    bool wants(const Object& object, const Class& added) const;
    /// Logs a warning about a request, once for each pair of classes.
    void warn_once(const Object& object, const Class& added, std::string_view message);

private:
    struct Count {
        Request request;
        std::size_t holders = 0;
    };

    std::vector<Count> counts_;
    std::set<std::pair<std::string, std::string>> warned_;
};

}  // namespace sheaf::detail
