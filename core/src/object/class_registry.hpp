#pragma once

#include <sheaf/core/object/class.hpp>

#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace sheaf::detail {

/// One engine's packages and classes.
class ClassRegistry {
public:
    explicit ClassRegistry(Engine& engine) : engine_(engine) {}

    /// Adds the classes, and their default objects, to the package of that name, which is created if need be.
    /// Throws on a mistake in a description, and then adds none of the classes.
    Package& add(
        std::string_view package_name, std::span<const ClassRecipe> recipes,
        FunctionRef<void()> before_default_objects = [] {});
    void remove(Package& package);

    const Class* find(std::uint64_t id) const;
    const Class* find(std::string_view name) const { return find(hash_text(name)); }
    /// Throws `std::invalid_argument` if no loaded module has the class.
    const Class& get(const ClassKey& key) const;
    Package* find_package(std::string_view name) const;

    /// In order of registration, so parents come first.
    const std::vector<Class*>& classes() const { return classes_; }
    const std::vector<Package*>& packages() const { return packages_; }

private:
    void describe(const ClassRecipe& recipe, std::span<const ClassRecipe> siblings);
    void check_dependencies(const Class& type) const;
    void check_commands(const Class& type) const;
    void create_default_object(Class& type);
    Package& attach(std::string_view package_name, std::span<Class* const> classes);

    Engine& engine_;
    std::vector<Package*> packages_;
    std::vector<Class*> classes_;
    std::unordered_map<std::uint64_t, Class*> by_id_;
    /// By class, the offsets of the replicated members that its `describe` omits.
    std::unordered_map<const Class*, std::vector<std::ptrdiff_t>> omitted_members_;
};

/// Checks a finished description and builds its quantisers. Throws, naming the class and the field.
void finish_description(ClassInfo& info, bool is_actor);

}  // namespace sheaf::detail
