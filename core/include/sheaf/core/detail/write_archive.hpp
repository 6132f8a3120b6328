#pragma once

#include <sheaf/core/detail/cereal_types.hpp>
#include <sheaf/core/detail/type_writer.hpp>

namespace sheaf::detail {

/// One of the values that a struct's function passes to an archive.
struct SavedMember {
    enum class Kind : std::uint8_t { value, size, base, version };

    Kind kind;
    std::string_view name;
    const std::type_info& type;
    const void* value;
};

/// Loads `value` with one default element in each list that it holds directly. Defined in read_archive.hpp.
template <class T>
void load_sample(T& value);

/// The cereal archive that writes to a `ValueWriter`. Like `ReadArchive`, it hides cereal's call operator so that Sheaf
/// encodes built-in types itself. cereal only finds the user's function.
class WriteArchive : public cereal::OutputArchive<WriteArchive> {
public:
    explicit WriteArchive(ValueWriter& out) : OutputArchive(this), out_(&out) {}

    /// Calls `visit` for each member that the cereal function of `value` saves, without recursing into it.
    template <class T>
    static void list_members(const T& value, FunctionRef<void(const SavedMember&)> visit) {
        if constexpr (cereal::traits::is_output_serializable<T, WriteArchive>::value)
            WriteArchive(visit).OutputArchive::operator()(value);
    }

    template <class... Members>
    WriteArchive& operator()(const Members&... members) {
        ((visit_ != nullptr ? show(members, {}) : write(members)), ...);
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
    explicit WriteArchive(const FunctionRef<void(const SavedMember&)>& visit) : OutputArchive(this), visit_(&visit) {}

    template <class T>
    void show(const T& member, std::string_view name) {
        using enum SavedMember::Kind;
        if constexpr (is_named<T>) {
            show(member.value, member.name);
        } else {
            const auto kind = is_size_tag<T> ? size : is_base<T> ? base : name == version_member ? version : value;
            (*visit_)({kind, name, typeid(T), std::addressof(member)});
        }
    }

    template <class T>
    void write(const T& member) {
        check_replicable<T>();
        if constexpr (Plain<T>) {
            out_->enter({ValuePart::Kind::built_in, ValuePart::Place::of(member), owner_});
            write_value(*out_, member);
            out_->leave();
        } else if constexpr (is_named<T>) {
            out_->name(member.name);
            write(member.value);
        } else if constexpr (is_size_tag<T>) {
            out_->size(static_cast<std::size_t>(member.size));
        } else if constexpr (is_base<T>) {
            out_->open(Group::record);
            if (bases_.visit(member)) write_members(*member.base_ptr);
            out_->close();
        } else {
            VirtualBases outer_bases = std::exchange(bases_, {});
            out_->open(requires { typename T::hasher; } ? Group::bag : Group::record);
            write_members(member);
            out_->close();
            bases_ = std::move(outer_bases);
        }
    }

    template <class T>
    void write_members(const T& value) {
        const ValuePart::Place outer = std::exchange(owner_, ValuePart::Place::of(value));
        out_->enter({ValuePart::Kind::composite, owner_, outer});
        if (TypeWriter* types = out_->type_writer())
            write_type(*types, value);
        else
            OutputArchive::operator()(value);
        out_->leave();
        owner_ = outer;
    }

    /// Describes a type. For these standard types, what cereal saves depends on the value or omits part of the type.
    template <class T>
    void write_type(TypeWriter& types, const T& value) {
        if constexpr (is_instance<T, std::variant>) {
            types.qualify("one of");
            [&]<std::size_t... Index>(std::index_sequence<Index...>) {
                (write_default<std::variant_alternative_t<Index, T>>(), ...);
            }(std::make_index_sequence<std::variant_size_v<T>>());
        } else if constexpr (is_instance<T, std::unique_ptr>) {
            types.qualify("pointer to");
            write_default<std::remove_const_t<typename T::element_type>>();
        } else if constexpr (is_bitset<T>) {
            types.qualify("bitset of " + std::to_string(value.size()));
            types.boolean(false);
        } else {
            if (const std::string words = qualifier<T>(); !words.empty()) types.qualify(words);
            write_with_elements(value);
        }
    }

    template <class T>
    static std::string qualifier() {
        if constexpr (is_instance<T, std::chrono::duration>) {
            return "in " + std::to_string(T::period::num) + "/" + std::to_string(T::period::den) + " s";
        } else if constexpr (is_adaptor<T>) {
            return is_instance<T, std::stack> ? "stack" : "queue";
        } else if constexpr (requires { typename T::key_type; }) {
            constexpr bool is_unique =
                requires(T& set, typename T::value_type&& item) { set.insert(std::move(item)).second; };
            return std::string(is_unique ? "unique " : "") + (requires { typename T::hasher; } ? "hashed" : "sorted");
        } else {
            return {};
        }
    }

    template <class T>
    void write_default() {
        if constexpr (std::is_array_v<T> || !(cereal::traits::is_default_constructible<T>::value ||
                                              cereal::traits::has_load_and_construct<T, ReadArchive>::value)) {
            // It cannot be constructed here, so there is no instance to describe.
            return;
        } else {
            out_->sample(typeid(T), [&] {
                write(*make_pointee<T>([](auto& pointee) {
                    if constexpr (!std::is_same_v<decltype(pointee), T&>) load_sample(pointee);
                }));
            });
        }
    }

    /// An empty container does not reveal its element type, so a sample with one element is written instead.
    template <class T>
    void write_with_elements(const T& value) {
        bool is_list = false;
        list_members(value, [&](const SavedMember& each) { is_list |= each.kind == SavedMember::Kind::size; });
        // A view of a list is copied, because a default-constructed one would hold a null pointer.
        constexpr bool is_copied = std::is_trivially_copy_constructible_v<T>;
        if constexpr (std::is_default_constructible_v<T> && !std::is_array_v<T> &&
                      cereal::traits::is_input_serializable<T, ReadArchive>::value) {
            if (is_list) {
                return out_->sample(typeid(T), [&] {
                    std::unique_ptr<T> sample;
                    if constexpr (is_copied)
                        sample = std::make_unique<T>(value);
                    else
                        sample = std::make_unique<T>();
                    load_sample(*sample);
                    const ValuePart::Place original = std::exchange(owner_, ValuePart::Place::of(*sample));
                    OutputArchive::operator()(*sample);
                    owner_ = original;
                });
            }
        }
        OutputArchive::operator()(value);
    }

    // One of these two is set.
    ValueWriter* out_ = nullptr;
    const FunctionRef<void(const SavedMember&)>* visit_ = nullptr;
    VirtualBases bases_;
    ValuePart::Place owner_;  ///< The struct whose function is running.
};

// cereal bypasses the call operator for class versions and for `save_minimal` results.
template <Plain T>
    requires(std::is_arithmetic_v<T> || std::is_same_v<T, std::string>)
void save(WriteArchive& archive, const T& value) {
    archive(value);
}
template <class T>
void save(WriteArchive& archive, const cereal::NameValuePair<T>& member) {
    archive(member);
}

/// cereal saves a bitset as an `unsigned long`. Where that has 32 bits, this writes what a 64-bit system does.
template <std::size_t Bits>
    requires(sizeof(unsigned long) < 8)
void save(WriteArchive& archive, const std::bitset<Bits>& bits) {
    if ((bits >> 64U).none())
        archive(cereal::make_nvp("type", BitsetForm::number),
                cereal::make_nvp("data", std::uint64_t{bits.to_ullong()}));
    else
        archive(cereal::make_nvp("type", BitsetForm::digits), cereal::make_nvp("data", bits.to_string()));
}

}  // namespace sheaf::detail
