#pragma once

/// Lets structs with an ordinary cereal `serialize` function be properties, elements and RPC arguments.

#include <sheaf/core/detail/value_codec.hpp>
#include <sheaf/core/object/class_name.hpp>

#include <cereal/cereal.hpp>

#include <exception>
#include <memory>

namespace sheaf::detail {

/// Types that Sheaf encodes itself, even inside a struct.
template <class T>
inline constexpr bool is_built_in = std::is_arithmetic_v<T> || std::is_same_v<T, std::string> ||
                                    std::is_same_v<T, Vec2> || std::is_same_v<T, Vec3> || std::is_same_v<T, Rotator>;
template <class T>
inline constexpr bool is_built_in<Ref<T>> = true;
template <class Base, bool IsSoft>
inline constexpr bool is_built_in<ClassName<Base, IsSoft>> = true;
template <class T>
inline constexpr bool is_built_in<std::optional<T>> = true;
template <class T>
inline constexpr bool is_built_in<std::vector<T>> = true;
template <class First, class Second>
inline constexpr bool is_built_in<std::pair<First, Second>> = true;

template <class T>
inline constexpr bool is_named = false;
template <class T>
inline constexpr bool is_named<cereal::NameValuePair<T>> = true;
template <class T>
inline constexpr bool is_size_tag = false;
template <class T>
inline constexpr bool is_size_tag<cereal::SizeTag<T>> = true;

template <class T>
concept Plain = is_built_in<T> || std::is_enum_v<T>;

/// The archives hide cereal's call operator to catch built-in types first; cereal finds the user's function.
class WriteArchive : public cereal::OutputArchive<WriteArchive> {
public:
    explicit WriteArchive(ValueWriter& out) : OutputArchive(this), out_(out) {}

    template <class... Members>
    WriteArchive& operator()(const Members&... members) {
        (write(members), ...);
        return *this;
    }
    template <class Member>
    WriteArchive& operator&(const Member& member) {
        return (*this)(member);
    }
    template <class Member>
    WriteArchive& operator<<(const Member& member) {
        return (*this)(member);
    }

private:
    template <class T>
    void write(const T& member) {
        if constexpr (Plain<T>) {
            write_value(out_, member);
        } else if constexpr (is_named<T>) {
            out_.name(member.name);
            write(member.value);
        } else if constexpr (is_size_tag<T>) {
            out_.size(member.size);
        } else {
            out_.open(Group::record);
            OutputArchive::operator()(member);
            out_.close();
        }
    }

    ValueWriter& out_;
};

class ReadArchive : public cereal::InputArchive<ReadArchive> {
public:
    explicit ReadArchive(ValueReader& in) : InputArchive(this), in_(in) {}

    template <class... Members>
    ReadArchive& operator()(Members&&... members) {
        (read(members), ...);
        return *this;
    }
    template <class Member>
    ReadArchive& operator&(Member&& member) {
        return (*this)(member);
    }
    template <class Member>
    ReadArchive& operator>>(Member&& member) {
        return (*this)(member);
    }

    /// cereal reads a repeated `shared_ptr` as an id, and casts whatever has that id to the pointer's type. A peer
    /// could so pass one type off as another, or tie a loop.
    template <class Id>
    std::shared_ptr<void> getSharedPointer(Id /*id*/) {  // NOLINT(readability-identifier-naming): it hides cereal's
        static_assert(sizeof(Id) == 0, "std::shared_ptr does not replicate; use std::unique_ptr or std::optional");
        return {};
    }

private:
    template <class T>
    void read(T& member) {
        if constexpr (Plain<T>) {
            read_value(in_, member);
        } else if constexpr (is_named<T>) {
            if (in_.name(member.name)) read(member.value);
        } else if constexpr (is_size_tag<T>) {
            member.size = in_.list_size(element_bytes_);
        } else {
            in_.open(Group::record);
            // cereal's containers read their size first, and many then make all their elements at once.
            if constexpr (requires { sizeof(typename T::value_type); }) element_bytes_ = sizeof(typename T::value_type);
            if (!in_.failed()) InputArchive::operator()(member);
            in_.close();
        }
    }

    ValueReader& in_;
    std::size_t element_bytes_ = 1;  ///< Of the container that was last begun.
};

// cereal goes around the call operator for class versions and for `save_minimal` results.
template <Plain T>
    requires(std::is_arithmetic_v<T> || std::is_same_v<T, std::string>)
void save(WriteArchive& archive, const T& value) {
    archive(value);
}
template <Plain T>
    requires(std::is_arithmetic_v<T> || std::is_same_v<T, std::string>)
void load(ReadArchive& archive, T& value) {
    archive(value);
}
template <class T>
void save(WriteArchive& archive, const cereal::NameValuePair<T>& member) {
    archive(member);
}
template <class T>
void load(ReadArchive& archive, cereal::NameValuePair<T>& member) {
    archive(member);
}

template <class T>
struct StructCodec {
    static void write(ValueWriter& out, const T& value) { WriteArchive{out}(value); }
    static void read(ValueReader& in, T& value) {
        try {
            ReadArchive{in}(value);
        } catch (const std::exception& error) {
            in.fail(error.what());
        }
    }
};

}  // namespace sheaf::detail

CEREAL_SETUP_ARCHIVE_TRAITS(sheaf::detail::ReadArchive, sheaf::detail::WriteArchive)
