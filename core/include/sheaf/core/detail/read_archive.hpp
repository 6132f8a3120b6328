#pragma once

#include <sheaf/core/detail/cereal_types.hpp>
#include <sheaf/core/detail/file_struct.hpp>

namespace sheaf::detail {

/// The cereal archive that reads what `WriteArchive` wrote. For a file, it forwards each member to a `FileStruct`.
class ReadArchive : public cereal::InputArchive<ReadArchive> {
public:
    explicit ReadArchive(ValueReader& in) : InputArchive(this), in_(&in) {}
    explicit ReadArchive(FileStruct& file) : InputArchive(this), file_(&file) {}
    /// For `load_sample`.
    explicit ReadArchive(std::uint32_t version) : InputArchive(this), sample_version_(version) {}

    /// Calls the function that cereal finds for `value`.
    template <class T>
    void load_members(T& value) {
        InputArchive::operator()(value);
    }

    template <class... Members>
    ReadArchive& operator()(Members&&... members) {
        (dispatch(std::forward<Members>(members)), ...);
        return *this;
    }
    template <class Member>
    ReadArchive& operator&(Member&& member) {
        return (*this)(std::forward<Member>(member));
    }
    template <class Member>
    ReadArchive& operator>>(Member&& member) {
        return (*this)(std::forward<Member>(member));
    }

    /// cereal reads a repeated `shared_ptr` as an id, and casts the object with that id to the pointer's type
    /// unchecked. A peer could use that for type confusion or to build a cycle, so `shared_ptr` is refused.
    template <class Id>
    std::shared_ptr<void> getSharedPointer(Id /*id*/) {  // NOLINT(readability-identifier-naming): it hides cereal's
        static_assert(sizeof(Id) == 0, "std::shared_ptr does not replicate; use std::unique_ptr or std::optional");
        return {};
    }

private:
    template <class Member>
    void dispatch(Member&& member) {
        if (in_ != nullptr)
            read(member);
        else if (file_ != nullptr)
            file_->read_member(*this, std::forward<Member>(member));
        else
            generate_sample(std::forward<Member>(member));
    }

    /// Reading continues after a failure, with zeros, so that no variable of a `load` function stays uninitialised.
    template <class T>
    void read(T& member) {
        if constexpr (Plain<T>) {
            in_->enter({ValuePart::Kind::built_in, ValuePart::Place::of(member), owner_});
            read_value(*in_, member);
            in_->leave();
        } else if constexpr (is_named<T>) {
            read(member.value);
        } else if constexpr (is_size_tag<T>) {
            member.size = in_->list_size(element_bytes_);
        } else if constexpr (is_base<T>) {
            in_->open(Group::record);
            if (bases_.visit(member)) read_members(*member.base_ptr);
            in_->close();
        } else {
            VirtualBases outer_bases = std::exchange(bases_, {});
            in_->open(Group::record);
            read_members(member);
            in_->close();
            bases_ = std::move(outer_bases);
        }
    }

    template <class T>
    void read_members(T& value) {
        // cereal's containers read their size and often allocate all elements at once, so `list_size` must bound that.
        if constexpr (requires { sizeof(typename T::value_type); })
            element_bytes_ = element_bytes<typename T::value_type>;
        const ValuePart::Place outer = std::exchange(owner_, ValuePart::Place::of(value));
        in_->enter({ValuePart::Kind::composite, owner_, outer});
        load_members(value);
        in_->leave();
        owner_ = outer;
    }

    template <class Member>
    void generate_sample(Member&& member) {
        using T = std::remove_cvref_t<Member>;
        if constexpr (is_named<T>) {
            generate_sample(std::forward<decltype(member.value)>(member.value));
            if constexpr (std::is_same_v<decltype(member.value), std::uint32_t&>) {
                if (member.name == version_member) member.value = sample_version_;
            }
        } else if constexpr (is_size_tag<T>) {
            member.size = 1;
        } else if constexpr (is_instance<T, cereal::MapItem>) {
            reset_value(member.key);
            reset_value(member.value);
        } else if constexpr (std::is_lvalue_reference_v<Member>) {
            reset_value(member);
        }
    }

    // If both are null, the archive generates a sample value.
    ValueReader* in_ = nullptr;
    FileStruct* file_ = nullptr;
    std::uint32_t sample_version_ = 0;
    std::size_t element_bytes_ = 1;  ///< The element size of the container that was opened last.
    VirtualBases bases_;
    ValuePart::Place owner_;  ///< The struct whose function is running.
};

template <class T>
void load_sample(T& value) {
    ReadArchive{cereal::detail::Version<T>::version}.load_members(value);
}

template <class T>
void load_from_file(FileStruct& file, T& value) {
    ReadArchive{file}.load_members(value);
}

// cereal bypasses the call operator for class versions and for `load_minimal` arguments.
template <Plain T>
    requires(std::is_arithmetic_v<T> || std::is_same_v<T, std::string>)
void load(ReadArchive& archive, T& value) {
    archive(value);
}
template <class T>
void load(ReadArchive& archive, cereal::NameValuePair<T>& member) {
    archive(member);
}

template <std::size_t Bits>
    requires(sizeof(unsigned long) < 8)
void load(ReadArchive& archive, std::bitset<Bits>& bits) {
    const auto load_data = [&](auto data) {
        archive(cereal::make_nvp("data", data));
        bits = std::bitset<Bits>(data);
    };
    BitsetForm form = BitsetForm::number;
    archive(cereal::make_nvp("type", form));
    if (form > BitsetForm::digits) throw cereal::Exception("that is not a form of bitset");
    form == BitsetForm::digits ? load_data(std::string()) : load_data(std::uint64_t{0});
}

}  // namespace sheaf::detail
