#pragma once

#include <sheaf/core/detail/class_key.hpp>
#include <sheaf/core/detail/value_codec.hpp>

#include <string>
#include <type_traits>
#include <utility>

namespace sheaf {

/// Names a class that derives from `Base`, or none. It needs no engine, so a constructor can set it.
/// Use it as `SubclassOf` or `SoftClass`; `Engine::find_class` gives the class.
template <class Base, bool IsSoft>
class ClassName {
public:
    ClassName() = default;
    explicit ClassName(std::string name) : name_(std::move(name)) {}

    template <class T>
    void set() {
        static_assert(std::is_base_of_v<Base, T>, "this class does not derive from the required base");
        name_ = detail::key_of<T>().name;
    }
    void reset() { name_.clear(); }

    const std::string& name() const { return name_; }
    explicit operator bool() const { return !name_.empty(); }
    bool operator==(const ClassName&) const = default;

private:
    std::string name_;
};

/// In a file it must name a concrete class of a loaded module, or be `""`.
template <class Base>
using SubclassOf = ClassName<Base, false>;

/// In a file it may also name an abstract class, or one whose module is not loaded yet.
template <class Base>
using SoftClass = ClassName<Base, true>;

template <class Base, bool IsSoft>
struct detail::Codec<ClassName<Base, IsSoft>> {
    static void write(ValueWriter& out, const ClassName<Base, IsSoft>& value) { out.text(value.name()); }
    static void read(ValueReader& in, ClassName<Base, IsSoft>& value) {
        value = ClassName<Base, IsSoft>(in.class_name(key_of<Base>(), IsSoft));
    }
};

}  // namespace sheaf
