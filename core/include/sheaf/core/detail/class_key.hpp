#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

namespace sheaf::detail {

/// 64-bit FNV-1a. It is the same for every compiler, so it may go on the wire.
constexpr std::uint64_t hash_text(std::string_view text, std::uint64_t hash = 0xcbf29ce484222325) {
    for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
    return hash;
}

/// A class's identity as a constant, so that `is_a<T>` needs no registry.
struct ClassKey {
    std::string_view name;
    std::uint64_t id = 0;
    std::uint32_t depth = 0;

    static constexpr ClassKey root(std::string_view name) { return {name, hash_text(name), 0}; }
    constexpr ClassKey child(std::string_view child_name) const {
        return {child_name, hash_text(child_name), depth + 1};
    }
};

struct ClassAccess;

}  // namespace sheaf::detail

/// Declares a class to Sheaf. Put it first in the class body. Members that follow it are `private`.
#define SHEAF_CLASS(Type, ...)                                                            \
public:                                                                                   \
    using Self = Type;                                                                    \
    using Super = __VA_ARGS__;                                                            \
    static constexpr ::sheaf::detail::ClassKey class_key = Super::class_key.child(#Type); \
                                                                                          \
private:                                                                                  \
    friend struct ::sheaf::detail::ClassAccess

namespace sheaf::detail {

template <class T>
constexpr const ClassKey& key_of() {
    static_assert(std::is_same_v<std::remove_const_t<T>, typename T::Self>,
                  "this class needs SHEAF_CLASS(Name, Parent) at the top of its body");
    return T::class_key;
}

}  // namespace sheaf::detail
