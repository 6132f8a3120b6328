#pragma once

#include "content/file_node.hpp"

#include <sheaf/core/object/class.hpp>

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace sheaf {

class Level;

namespace detail {

/// Resolves the class and actor names in a file. Each function throws `FileError` for a wrong name.
class NameResolver {
public:
    /// For checking a file. It checks references against the declared actors, and resolves none to an object.
    explicit NameResolver(const Engine& engine) : engine_(engine) {}
    /// For setting values from a file that has been checked. `level` may be null.
    static NameResolver for_checked(const Engine& engine, const Level* level);

    void declare_actor(const std::string& name, const Class& type) { declared_.emplace(name, &type); }

    const Class& concrete_class(const FileNode& name, const ClassKey& base) const;
    /// The class name without its package. A class that is not loaded passes with a warning, unless it looks like a
    /// typo.
    std::string soft_class(const FileNode& name, const ClassKey& base);
    /// A placed actor, `actor/subobject`, or a class. Null for `""`, and for an object that this side lacks.
    const Object* target(const FileNode& name, const ClassKey& wanted) const;

    const Engine& engine() const { return engine_; }

    std::vector<std::pair<unsigned, std::string>> warnings;  ///< With their lines.

private:
    std::vector<std::string> class_names(const ClassKey& base, bool concrete_only) const;
    const Class& any_class(const FileNode& name, std::string_view class_name, const ClassKey& base,
                           bool concrete_only) const;
    void check_declared(const FileNode& name, const ClassKey& wanted) const;

    const Engine& engine_;
    const Level* level_ = nullptr;
    bool checked_ = false;
    std::map<std::string, const Class*, std::less<>> declared_;
};

/// The class of that default subobject, or null if the class has none of that name.
const Class* default_subobject_class(const Class& type, std::string_view name);

}  // namespace detail
}  // namespace sheaf
