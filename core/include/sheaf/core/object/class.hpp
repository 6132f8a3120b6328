#pragma once

#include <sheaf/core/detail/class_info.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/object/object.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace sheaf {

namespace detail {
class ClassRegistry;
}

/// The root of an outer chain. It holds a module's classes, their default objects and its levels.
class SHEAF_CORE_API Package final : public Object {
    SHEAF_CLASS(Package, Object);
};

/// The run-time description of a class in one engine. It lives in its module's package until that module unloads.
class SHEAF_CORE_API Class final : public Object {
    SHEAF_CLASS(Class, Object);

public:
    const std::string& class_name() const { return info_.name; }
    /// Null for `Object`.
    const Class* parent() const { return parent_; }

    /// True for the class itself too.
    bool derives_from(const Class& base) const { return derives_from(base.recipe_.key); }
    template <class T>
    bool derives_from() const {
        return derives_from(detail::key_of<T>());
    }
    bool derives_from(const detail::ClassKey& key) const {
        return key.depth < ancestors_.size() && ancestors_[key.depth] == key.id;
    }

    bool is_abstract() const { return info_.abstract; }
    /// Whether its instances opt in to replication.
    bool replicates() const { return info_.replicated; }
    /// False where `server_only` or `client_only` keeps it out of this engine.
    bool can_exist_here() const { return can_exist_here_; }

    /// The instance that holds the class's defaults. Null only if C++ cannot construct the class.
    const Object* default_object() const { return default_object_; }

    const detail::ClassInfo& info() const { return info_; }
    const detail::ClassRecipe& recipe() const { return recipe_; }

private:
    friend class detail::ClassRegistry;

    const Class* parent_ = nullptr;
    const Object* default_object_ = nullptr;
    bool can_exist_here_ = true;
    std::vector<std::uint64_t> ancestors_;  ///< Ids from `Object` down to this class.
    detail::ClassRecipe recipe_;
    detail::ClassInfo info_;
};

}  // namespace sheaf
