#pragma once

#include "content/file_node.hpp"
#include "content/name_resolver.hpp"

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail {

/// The values that a file gives one object, and the default subobjects inside it.
class Settings {
public:
    /// Takes all keys of `table` except `own_keys`. A member with such a name can be set in the `properties` subtable.
    /// Throws `FileError` unless every value suits the class.
    Settings(const FileNode& table, std::initializer_list<std::string_view> own_keys, const Class& type,
             NameResolver& names);

    /// Cannot fail for an object of the class that was checked. `level` resolves references, and may be null.
    void apply(Object& object, const Level* level) const;

    /// One indented `member = value` line for each value, in canonical form.
    const std::string& canonical() const { return canonical_; }
    /// Null if the file does not set that member.
    const FileNode* find(std::string_view member) const { return values_.find(member); }

private:
    void check(const FileNode& table, const Class& type, const std::string& prefix, NameResolver& names);
    void apply(const FileNode& table, Object& object, const std::string& prefix, NameResolver& names) const;

    FileNode values_;
    std::map<std::string, std::vector<std::size_t>> choices_;  ///< `NodeReader::choices`, by the member's path.
    std::string canonical_;
};

}  // namespace sheaf::detail
