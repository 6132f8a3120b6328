#pragma once

#include <sheaf/core/object/class.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace sheaf::detail {

/// Asks that each instance of one class get an instance of another. Both are names, so modules may come and go.
struct Request {
    std::string target;
    std::string added;

    bool operator==(const Request&) const = default;
};

/// Whether the object's class or one of its ancestors has that name.
bool is_named_class(const Object& object, std::string_view class_name);

/// How often each request is held.
class RequestCounts {
public:
    /// Whether it is the first of its kind.
    bool add(const Request& request);
    /// Whether it was the last of its kind.
    bool remove(const Request& request);
    bool empty() const { return counts_.empty(); }

    /// The loaded classes that are requested for `object`, oldest request first. One may appear twice.
    std::vector<const Class*> classes_for(const Object& object) const;
    bool wants(const Object& object, const Class& added) const;

private:
    struct Count {
        Request request;
        std::size_t holders = 0;
    };

    std::vector<Count> counts_;
};

}  // namespace sheaf::detail
