#pragma once

#include <sheaf/core/content/table.hpp>
#include <sheaf/core/detail/built_in_quat.hpp>
#include <sheaf/core/detail/value_codec.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/object/class_name.hpp>

#include <cereal/cereal.hpp>

#include <algorithm>
#include <atomic>
#include <bitset>
#include <chrono>
#include <memory>
#include <queue>
#include <stack>
#include <typeindex>
#include <variant>

// Traits of the types that cereal passes to Sheaf's archives.
namespace sheaf::detail {

class ReadArchive;
class WriteArchive;

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_instance<Template<Arguments...>, Template> = true;

/// Types that Sheaf encodes itself, even inside a struct.
template <class T>
inline constexpr bool is_built_in =
    std::is_arithmetic_v<T> || std::is_same_v<T, std::string> || std::is_same_v<T, Vec2> || std::is_same_v<T, Vec3> ||
    std::is_same_v<T, Rotator> || BuiltInQuat<T>;
template <class T>
inline constexpr bool is_built_in<Ref<T>> = true;
template <class T>
inline constexpr bool is_built_in<Row<T>> = true;
template <class Base, bool IsSoft>
inline constexpr bool is_built_in<ClassName<Base, IsSoft>> = true;
template <class T>
inline constexpr bool is_built_in<std::optional<T>> = true;
template <class T>
inline constexpr bool is_built_in<std::vector<T>> = true;
template <class First, class Second>
inline constexpr bool is_built_in<std::pair<First, Second>> = true;

template <class T>
concept Plain = is_built_in<T> || std::is_enum_v<T>;

template <class T>
inline constexpr bool is_named = is_instance<T, cereal::NameValuePair>;
template <class T>
inline constexpr bool is_size_tag = is_instance<T, cereal::SizeTag>;
template <class T>
inline constexpr bool is_base = is_instance<T, cereal::base_class> || is_instance<T, cereal::virtual_base_class>;
template <class T>
inline constexpr bool is_adaptor =
    is_instance<T, std::queue> || is_instance<T, std::stack> || is_instance<T, std::priority_queue>;
template <class T>
inline constexpr bool is_bitset = false;
template <std::size_t Bits>
inline constexpr bool is_bitset<std::bitset<Bits>> = true;

/// The `type` that cereal saves before a bitset's `data`.
enum class BitsetForm : std::uint8_t { number, long_number, digits };

/// The member that cereal puts first in a struct whose function takes a version.
inline constexpr std::string_view version_member = "cereal_class_version";

/// Rejects at compile time the types that cereal accepts but that would fail at run time.
template <class T>
constexpr void check_replicable() {
    if constexpr (is_instance<T, std::unique_ptr> || is_instance<T, std::shared_ptr> || is_instance<T, std::weak_ptr>) {
        // The derived classes are known only at run time, so the schema could not describe them.
        static_assert(!std::is_polymorphic_v<typename T::element_type> || std::is_final_v<typename T::element_type>,
                      "a pointer to a polymorphic class does not replicate; use std::variant, or a subobject");
    }
    static_assert(!is_instance<T, cereal::DeferredData>, "cereal::defer does not replicate; pass the member itself");
    static_assert(!is_instance<T, cereal::BinaryData>,
                  "cereal::binary_data does not replicate; use std::string, std::array or std::vector");
    if constexpr (is_instance<T, std::basic_string> && !Plain<T>) {
        static_assert(cereal::traits::is_output_serializable<T, WriteArchive>::value,
                      "of the string types only std::string replicates; keep text as UTF-8");
    }
}

/// The virtual bases of one object that have been serialised. cereal's own list is keyed by address and never cleared.
/// It reads all entries of a map into one local variable, so it would skip the base of every entry but the first.
class SHEAF_CORE_API VirtualBases {
public:
    /// False for a virtual base that has been visited.
    template <class Base>
    bool visit(const Base& base) {
        if constexpr (is_instance<Base, cereal::virtual_base_class>) {
            const std::pair<std::type_index, const void*> entry{typeid(Base), base.base_ptr};
            if (std::ranges::find(visited_, entry) != visited_.end()) return false;
            visited_.push_back(entry);
        }
        return true;
    }

private:
    std::vector<std::pair<std::type_index, const void*>> visited_;
};

/// Resets a variable to `T()`, if the type has a default constructor. Copy assignment is avoided, because a type may
/// declare one that fails to compile.
template <class T>
void reset_value(T& value) {
    if constexpr (std::is_array_v<T>) {
        for (auto& element : value) reset_value(element);
    } else if constexpr (std::is_default_constructible_v<T> && std::is_nothrow_move_assignable_v<T>) {
        value = T();
    } else if constexpr (std::is_default_constructible_v<T> && !std::is_const_v<T>) {
        // `noexcept`, because an exception from the constructor would lead to a second destruction.
        [&]() noexcept {
            std::destroy_at(std::addressof(value));
            std::construct_at(std::addressof(value));
        }();
    }
}

/// Allocates a `T` for a `std::unique_ptr` as cereal does. `read` gets the object, or the wrapper that calls its
/// `load_and_construct`.
template <class T, class Read>
std::unique_ptr<T> make_pointee(const Read& read) {
    if constexpr (cereal::traits::has_load_and_construct<T, ReadArchive>::value) {
        const auto deallocate = [](T* memory) { std::allocator<T>().deallocate(memory, 1); };
        std::unique_ptr<T, decltype(deallocate)> memory(std::allocator<T>().allocate(1), deallocate);
        cereal::memory_detail::LoadAndConstructLoadWrapper<ReadArchive, T> loader(memory.get());
        read(loader);
        loader.construct.ptr();  // It throws if the function has constructed nothing.
        return std::unique_ptr<T>(memory.release());
    } else {
        std::unique_ptr<T> pointee(cereal::access::construct<T>());
        read(*pointee);
        return pointee;
    }
}

}  // namespace sheaf::detail
