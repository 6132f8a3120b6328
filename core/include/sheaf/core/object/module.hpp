#pragma once

#include <sheaf/core/base/version.hpp>
#include <sheaf/core/content/table.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/object/class_builder.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace sheaf {
namespace detail {

class SheafCollectionOwner;

/// `SHEAF_CLASS` grants this access to each class, so that constructors and `describe` may be private.
struct SHEAF_CORE_API ClassAccess {
    template <class T>
    static ClassRecipe recipe() {
        ClassRecipe recipe;
        recipe.key = key_of<T>();
        recipe.cpp_type = &typeid(T);
        recipe.size = sizeof(T);
        recipe.has_pure_virtuals = std::is_abstract_v<T>;
        if constexpr (!std::is_same_v<T, Object>) {
            static_assert(std::is_base_of_v<typename T::Super, T>, "SHEAF_CLASS names a class that is not the parent");
            recipe.parent = T::Super::class_key;
        }
        if constexpr (requires { new T(); }) recipe.construct = &construct<T>;
        static_assert(has_own_describe<T>() || has_no_other_describe<T>(),
                      "declare it as: static void describe(sheaf::ClassBuilder<Self>& type)");
        if constexpr (has_own_describe<T>() || requires(ClassBuilder<T>& builder) { T::sheaf_describe(builder); })
            recipe.describe = &describe<T>;
        if constexpr (std::is_base_of_v<SheafCollectionOwner, T>) {
            static_assert(std::is_convertible_v<T*, SheafCollectionOwner*>, "an owner has one collection, in public");
            recipe.collection = &collection<T>;
        }
        return recipe;
    }

private:
    template <class T>
    static Object* construct() {
        return new T();
    }
    template <class T>
    static SubsystemCollection& collection(Object& owner) {
        return static_cast<T&>(owner).collection();
    }
    /// Sheaf's own classes use the name `sheaf_describe`, so that they do not hide a game's function called `describe`.
    template <class T>
    static void describe(ClassInfo& info) {
        ClassBuilder<T> builder(info);
        if constexpr (has_own_describe<T>())
            T::describe(builder);
        else
            T::sheaf_describe(builder);
    }

    /// An inherited `describe` takes its own class's builder, so it does not match and never runs twice.
    template <class T>
    static constexpr bool has_own_describe() {
        return requires { requires std::is_convertible_v<decltype(&T::describe), void (*)(ClassBuilder<T>&)>; };
    }

    template <class Result, class Described>
    static void takes_a_builder(Result (*)(ClassBuilder<Described>&));
    template <class Result, class Owner, class Described>
    static void takes_a_builder(Result (Owner::*)(ClassBuilder<Described>&));

    /// False if `T` has a `describe` that would be silently ignored: non-static, a template, or for another class.
    template <class T>
    static constexpr bool has_no_other_describe() {
        if constexpr (requires { takes_a_builder(&T::describe); })
            return requires { requires std::is_same_v<MemberTag<&T::describe>, MemberTag<&T::Super::describe>>; };
        else
            return !requires(T& object, ClassBuilder<T>& builder) { object.describe(builder); };
    }
};

}  // namespace detail

/// The argument of the body of `SHEAF_MODULE`.
class SHEAF_CORE_API ModuleBuilder {
public:
    /// Registers classes. Subsystems are initialised in this order. A parent class may be listed after its subclass, or
    /// come from an earlier module.
    template <class... Classes>
    ModuleBuilder& add() {
        (add_recipe(detail::ClassAccess::recipe<Classes>()), ...);
        return *this;
    }

    /// Declares a data table whose rows are `T`s, a struct with a cereal function. Loading the module reads it from
    /// `tables/NAME.toml` in a content folder, and fails if the file has a mistake. See `Engine::table`.
    template <class T>
    ModuleBuilder& table(std::string_view name) {
        const auto make_value = []() -> std::shared_ptr<void> { return std::make_shared<T>(); };
        tables_.push_back({std::string(name), &typeid(T), &detail::value_type_of<T>, make_value});
        return *this;
    }

    /// The level that a server opens unless told otherwise. The last module that names one wins.
    ModuleBuilder& default_level(std::string_view name) {
        default_level_ = name;
        return *this;
    }

private:
    friend class Engine;

    void add_recipe(const detail::ClassRecipe& recipe);

    std::vector<detail::ClassRecipe> recipes_;
    std::vector<detail::TableRecipe> tables_;
    std::string default_level_;
};

/// A module that any number of engines can load. `SHEAF_MODULE(name, ...)` defines `name_module()` to give one.
struct ModuleDefinition {
    std::string name;
    void (*describe)(ModuleBuilder&) = nullptr;
    /// The folder with its `levels/` and `features/`, if it has any.
    std::string content_dir{};
    /// The library that holds it, if `sheaf_add_module` built one. In a static build, the program.
    std::string file{};
    /// The path that `load_module_file` was given, from which a reload reads it again.
    std::string source{};
    /// A hash of that file, which tells one build from another. Zero for a module that the program links.
    std::uint64_t build = 0;
};

namespace detail {
/// Finds the library that holds `describe`, and the content beside it.
SHEAF_CORE_API ModuleDefinition module_in_file(const char* name, void (*describe)(ModuleBuilder&), const char* target);
}  // namespace detail

}  // namespace sheaf

/// Declares `name_module()` for a program that links the module in.
#define SHEAF_DECLARE_MODULE(name) ::sheaf::ModuleDefinition name##_module()

/// The loader looks for this text, and the version after it, in a module file's bytes.
#define SHEAF_DETAIL_STAMP_PREFIX "Sheaf module for SDK "

#ifdef _WIN32
// `sheaf_add_module` exports all that a module defines.
#define SHEAF_DETAIL_MODULE_EXPORT
#else
#define SHEAF_DETAIL_MODULE_EXPORT [[gnu::visibility("default")]]
#endif

// Only a shared library that `sheaf_add_module` builds exports the symbols with fixed names, so a program can link in
// many modules. The stamp is in a function, because AddressSanitizer refuses two libraries that define one variable.
#ifdef SHEAF_MODULE_FILE
#define SHEAF_DETAIL_DEFINE_MODULE(name)                                                            \
    extern "C" SHEAF_DETAIL_MODULE_EXPORT const char* sheaf_module_stamp() {                        \
        return SHEAF_DETAIL_STAMP_PREFIX SHEAF_SDK_VERSION;                                         \
    }                                                                                               \
    extern "C" SHEAF_DETAIL_MODULE_EXPORT void sheaf_module_entry(::sheaf::ModuleDefinition* out) { \
        *out = ::sheaf::detail::module_in_file(#name, &sheaf_describe_##name, SHEAF_MODULE_FILE);   \
    }                                                                                               \
    SHEAF_DETAIL_MODULE_EXPORT SHEAF_DECLARE_MODULE(name) {                                         \
        return ::sheaf::detail::module_in_file(#name, &sheaf_describe_##name, SHEAF_MODULE_FILE);   \
    }
#elif defined(SHEAF_DETAIL_STATIC_MODULE)
#define SHEAF_DETAIL_DEFINE_MODULE(name)                                                                   \
    SHEAF_DECLARE_MODULE(name) {                                                                           \
        return ::sheaf::detail::module_in_file(#name, &sheaf_describe_##name, SHEAF_DETAIL_STATIC_MODULE); \
    }
#else
#define SHEAF_DETAIL_DEFINE_MODULE(name)        \
    SHEAF_DECLARE_MODULE(name) {                \
        return {#name, &sheaf_describe_##name}; \
    }
#endif

// NOLINTBEGIN(misc-use-anonymous-namespace, bugprone-macro-parentheses): the user's braces end this definition
/// Defines a module: `SHEAF_MODULE(match, module) { module.add<A, B>(); }`. A module file holds exactly one.
#define SHEAF_MODULE(name, builder)                             \
    static void sheaf_describe_##name(::sheaf::ModuleBuilder&); \
    SHEAF_DETAIL_DEFINE_MODULE(name)                            \
    static void sheaf_describe_##name([[maybe_unused]] ::sheaf::ModuleBuilder& builder)
// NOLINTEND(misc-use-anonymous-namespace, bugprone-macro-parentheses)
