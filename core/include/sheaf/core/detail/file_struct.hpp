#pragma once

#include <sheaf/core/detail/short_forms.hpp>
#include <sheaf/core/detail/write_archive.hpp>

#include <functional>
#include <map>

namespace sheaf::detail {

class FileStruct;

/// Calls the cereal function of `value`, which passes each member to `file`. Defined in read_archive.hpp.
template <class T>
void load_from_file(FileStruct& file, T& value);

/// Reads the members of one struct from a level or feature file.
///
/// A file may omit a member, but a `load` function expects every variable that it passes to be set. So each local
/// variable first gets its default, which is the value that the struct's `save` function passes under that name.
class FileStruct {
public:
    /// The last version that the file gave for each type.
    using Versions = std::map<std::type_index, std::uint32_t>;

    /// Reads one whole value, in whichever of its type's spellings the file has.
    template <class T>
    static void read(FileReader& in, Versions& versions, T& value) {
        if constexpr (Plain<T>) {
            read_value(in, value);
        } else {
            std::size_t spelling = 0;
            if constexpr (std::is_default_constructible_v<T> && !std::is_array_v<T>) {
                const auto attempt = [&](std::size_t each) { read_as(each, in, versions, *std::make_unique<T>()); };
                const char* expected = is_instance<T, std::variant> ? "one of the variant's alternatives" : "";
                if (const std::size_t count = spelling_count(value); count > 1)
                    spelling = in.choose(typeid(T), count, attempt, expected);
            }
            read_as(spelling, in, versions, value);
        }
    }

    template <class Archive, class Member>
    void read_member(Archive& archive, Member&& member, std::string_view name = {}) {
        using T = std::remove_cvref_t<Member>;
        if constexpr (is_named<T>) {
            if constexpr (std::is_same_v<decltype(member.value), std::uint32_t&>) {
                if (member.name == version_member) return read_version(member.value);
            }
            read_member(archive, std::forward<decltype(member.value)>(member.value), member.name);
        } else if constexpr (is_size_tag<T>) {
            member.size = in_.size();
            part_.is_list = true;
        } else if constexpr (is_base<T>) {
            ++part_.position;
            read_base(archive, member, name);
        } else {
            if constexpr (is_struct<T>) {
                // The function has passed `static_cast<Base&>(*this)`, so the base shares this table.
                if (name.empty() && (spelling_ & bare) == 0 && in_.is_in_table() &&
                    is_only_unnamed(std::addressof(member))) {
                    ++part_.position;
                    return read_part(archive, member);
                }
            }
            // A temporary is a wrapper around other variables, so it needs no default of its own.
            const bool is_set =
                !std::is_lvalue_reference_v<Member> || is_in_object(std::addressof(member)) || prepare(member, name);
            ++part_.position;
            if (!name.empty() && !in_.name(name)) {
                if (is_set && !(part_.is_strict && !is_in_object(std::addressof(member)))) return;
                in_.fail("it needs the member " + std::string(name));
            }
            read(in_, versions_, member);
        }
    }

private:
    // A struct's spelling is a bit set of these flags. Zero is the layout that cereal itself would write.
    static constexpr std::size_t current_versions = 1;  ///< A version that is left out is the current one, not 0.
    static constexpr std::size_t inline_bases = 2;      ///< A base has no brackets in a list, and no key in a table.
    static constexpr std::size_t bare = 4;              ///< A struct of one unnamed member is written as that member.

    template <class T>
    static constexpr bool is_struct = std::is_class_v<T> && !Plain<T> && short_form_count<T>() == 0 &&
                                      !is_instance<T, cereal::MapItem> && !requires { typename T::value_type; };

    /// The struct, or the base of it whose function is running.
    struct Part {
        const std::type_info* type = nullptr;
        std::uint32_t version = 0;
        std::function<void(FunctionRef<void(const SavedMember&)>)> list_members{};
        bool is_list = false;    ///< The remaining members are list elements, which have no defaults.
        bool is_strict = false;  ///< Its local variables select what follows, so the file must give them.
        std::size_t position = 0;
    };

    template <class T>
    FileStruct(FileReader& in, Versions& versions, std::size_t spelling, const T& object)
        : in_(in),
          versions_(versions),
          spelling_(spelling),
          begin_(std::addressof(object)),
          end_(std::addressof(object) + 1),
          part_(part_for(object)) {}

    template <class T>
    static Part part_for(const T& object) {
        return {.type = &typeid(T),
                .version = cereal::detail::Version<T>::version,
                .list_members = [&object](auto visit) { WriteArchive::list_members(object, visit); },
                .is_list = is_instance<T, cereal::MapItem>,
                .is_strict = is_instance<T, std::variant> || is_instance<T, std::unique_ptr>};
    }

    template <class T>
    static std::size_t spelling_count(const T& value) {
        if constexpr (short_form_count<T>() > 0) {
            return 1 + short_form_count<T>();
        } else {
            std::size_t all = 0;
            std::size_t count = 0;
            bool is_bare = false;
            WriteArchive::list_members(value, [&](const SavedMember& member) {
                is_bare = ++count == 1 && member.name.empty() && member.value == std::addressof(value);
                if (member.kind == SavedMember::Kind::version) all |= current_versions;
                if (member.kind == SavedMember::Kind::base) all |= current_versions | inline_bases;
            });
            return 1 + (is_bare ? bare : all);
        }
    }

    template <class T>
    static void read_as(std::size_t spelling, FileReader& in, Versions& versions, T& value) {
        if constexpr (short_form_count<T>() > 0) {
            if (spelling > 0)
                return read_short_form(in, value, spelling - 1, [&](auto& inner) { read(in, versions, inner); });
        }
        const bool has_brackets = (spelling & bare) == 0;
        if (has_brackets) in.open(Group::record);
        FileStruct members(in, versions, spelling, value);
        load_from_file(members, value);
        if (has_brackets) in.close();
    }

    /// An unnamed base class shares the table of the derived struct.
    template <class Archive, class Base>
    void read_base(Archive& archive, const Base& base, std::string_view name) {
        const bool is_inline = (name.empty() && in_.is_in_table()) || (spelling_ & inline_bases) != 0;
        if (!is_inline) {
            if (!name.empty() && !in_.name(name)) return;
            in_.open(Group::record);
            has_read_version_ = false;
        }
        if (bases_.visit(base)) read_part(archive, *base.base_ptr);
        if (!is_inline) in_.close();
    }

    template <class Archive, class T>
    void read_part(Archive& archive, T& part) {
        Part outer = std::exchange(part_, part_for(part));
        archive.load_members(part);
        part_ = std::move(outer);
    }

    bool is_only_unnamed(const void* member) const {
        std::size_t unnamed = 0;
        if (is_in_object(member))
            part_.list_members([&](const SavedMember& each) { unnamed += each.name.empty() ? 1 : 0; });
        return unnamed == 1;
    }

    void read_version(std::uint32_t& version) {
        // In a table that bases share, the key belongs to the most derived class that has a version.
        if (!std::exchange(has_read_version_, true) && in_.has_key(version_member) && in_.name(version_member)) {
            read_value(in_, version);
            versions_[*part_.type] = version;
        } else {
            version = (spelling_ & current_versions) != 0 ? part_.version : versions_[*part_.type];
        }
    }

    bool is_in_object(const void* address) const {
        return !std::less<>()(address, begin_) && std::less<>()(address, end_);
    }

    /// Sets a `load` function's local variable to its default. Returns false if it may still be uninitialised.
    template <class T>
    bool prepare(T& variable, std::string_view name) {
        // An unnamed plain value cannot be omitted, so it needs no default.
        if (Plain<T> && name.empty()) return true;
        if (part_.is_list) {
            reset_value(variable);
            return true;
        }
        if (copy_default(variable, name)) return true;
        if constexpr (std::is_trivially_default_constructible_v<T>) reset_value(variable);
        return !std::is_trivially_default_constructible_v<T> &&
               !is_instance<T, cereal::memory_detail::LoadAndConstructLoadWrapper>;
    }

    template <class T>
    bool copy_default(T& variable, std::string_view name) {
        bool is_found = false;
        if constexpr ((Plain<T> || cereal::traits::is_output_serializable<T, WriteArchive>::value) &&
                      std::is_default_constructible_v<T>) {
            std::size_t position = 0;
            part_.list_members([&](const SavedMember& saved) {
                if (saved.kind == SavedMember::Kind::version) return;
                const bool is_same_place = position++ == part_.position;
                if (is_found || saved.type != typeid(T) || (name.empty() ? !is_same_place : saved.name != name)) return;
                is_found = true;
                if (saved.value == std::addressof(variable)) return;
                copy_value([&](ValueWriter& out) { write_value(out, *static_cast<const T*>(saved.value)); },
                           [&](ValueReader& in) { read_value(in, variable); });
            });
        }
        return is_found;
    }

    FileReader& in_;
    Versions& versions_;
    std::size_t spelling_;
    const void* begin_;
    const void* end_;
    Part part_;
    VirtualBases bases_;
    bool has_read_version_ = false;
};

}  // namespace sheaf::detail
