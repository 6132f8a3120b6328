#pragma once

#include <sheaf/core/detail/container.hpp>
#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/detail/quantiser.hpp>
#include <sheaf/core/detail/value_io.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/property/visibility.hpp>

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <typeinfo>
#include <vector>

namespace sheaf::detail {

/// The type-erased operations on values of one C++ type.
struct ValueType {
    void (*write)(ValueWriter& out, const void* value);
    void (*read)(ValueReader& in, void* value);
    /// Calls `use` with a temporary, value-initialised instance.
    void (*with_temporary)(FunctionRef<void(void*)> use);
};

/// The type's members and their types, as in `{name:string,count:int32}`.
SHEAF_CORE_API std::string signature_of(const ValueType& type);

enum class PropertyKind : std::uint8_t {
    number,  ///< Quantised to lanes.
    blob,    ///< Serialised, and sent whole on any change.
    array,
    map,
};

enum class ElementEvent : std::uint8_t { added, changed, removed };

/// The range and precision of numbers inside a property that is no number itself.
struct InnerFormat {
    /// Identifies a struct's member. Null if the format is for a container's own numbers.
    const std::type_info* member = nullptr;
    /// Whether the part is that member.
    bool (*matches)(const ValuePart& part) = nullptr;
    const ValueType* owner = nullptr;  ///< The struct that has the member.
    NumberFormat format{};

    // The rest is set once the class is described.
    std::vector<std::shared_ptr<const Quantiser>> components{};  ///< One, or one for each of a vector's.
    std::string signature{};                                     ///< For the schema.
};

using InnerFormats = std::span<const InnerFormat>;

/// One described member of a class.
struct Property {
    /// `previous` is read only for a change, and `index` is set only if `takes_indices`.
    using ElementHandler = void (*)(Object&, std::size_t index, ValueReader& element, ValueReader& previous);

    std::string name;
    PropertyKind kind = PropertyKind::blob;
    const std::type_info* member = nullptr;  ///< Identifies the member, even across shared libraries.
    const ValueType* type = nullptr;         ///< For a container, the type of its elements.
    bool is_reference = false;

    /// The address of the value, or of the `Container`. Writing through it does not mark the property dirty.
    void* (*address)(Object&) = nullptr;
    /// Null for a field, which files may set but which does not replicate. Also null for smoothing's marks.
    PropertySlot& (*slot)(Object&) = nullptr;
    /// Reads a whole new value and marks the property dirty, as a write by gameplay would.
    void (*assign)(Object&, ValueReader&) = nullptr;
    std::function<void(Object&)> set_default;

    NumberFormat format;
    std::shared_ptr<const Quantiser> quantiser;
    bool has_own_quantiser = false;
    std::vector<InnerFormat> inner_formats;
    VisibilityRule visibility;
    std::string group_kind;  ///< For `group_only`. It gets its number once the class is described.
    bool initial_only = false;
    bool is_predicted = false;
    double prediction_tolerance = 0;
    std::optional<double> extrapolation_tolerance;  ///< Set if it is extrapolated.
    bool is_orientation = false;
    bool is_saved = false;
    std::vector<std::string> former_names;
    /// For an interpolated property, returns the address of its marks. Otherwise null.
    void* (*marks_address)(Object&) = nullptr;

    void (*on_rep)(Object&, const void* previous) = nullptr;
    std::array<ElementHandler, 3> on_element{};  ///< By `ElementEvent`.
    bool takes_indices = false;                  ///< One of those does.

    bool is_interpolated() const { return marks_address != nullptr; }
    bool is_container() const { return kind == PropertyKind::array || kind == PropertyKind::map; }
    ContainerAccess container(Object& object) const { return {*static_cast<Container*>(address(object))}; }
};

/// The property's format for the same numbers as `plain`. It is added if there is none yet.
SHEAF_CORE_API NumberFormat& inner_format_of(Property& property, InnerFormat plain);

/// The marks of the interpolated property whose value lies at `value`.
SHEAF_CORE_API void* motion_marks_of(Object& object, const void* value);

/// Reads as `Property::assign` would, but into temporaries.
SHEAF_CORE_API void read_and_discard(const Property& property, ValueReader& in);

}  // namespace sheaf::detail
