#pragma once

#include "wire/export_codec.hpp"

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/object/object.hpp>

#include <string>

namespace sheaf::detail {

/// What the GUIDs in a packet stand for. A client learns that from exports, and a server's trace knows it already.
class GuidLookup {
public:
    virtual Result<> add_export(const Export& entry) = 0;
    /// The name under which a static object was exported, or null.
    virtual const Export* find_export(NetGuid guid) const = 0;
    /// Null unless the object is here.
    virtual Object* find(NetGuid guid) const = 0;

    /// Its path, or else its number, for an error.
    std::string describe(NetGuid guid) const {
        std::string path;
        const Export* entry = find_export(guid);
        for (std::size_t depth = 0; entry != nullptr && depth < max_export_depth; ++depth) {
            path.insert(0, path.empty() ? entry->name : entry->name + "/");
            entry = find_export(entry->outer);
        }
        return path.empty() ? "GUID " + std::to_string(guid.value) : path;
    }

protected:
    ~GuidLookup() = default;
};

}  // namespace sheaf::detail
