#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/base/value.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail {

/// A value as a save holds it. It describes itself, so that it can be read by a later type, or kept unread.
struct SavedValue {
    /// Saves store these numbers.
    enum class Kind : std::uint8_t {
        none,  ///< An empty optional, inside `number` that are not empty.
        boolean,
        integer,  ///< Zigzag coded.
        natural,
        real32,  ///< Its bits.
        real64,
        reference,  ///< A record's id, or zero.
        size,       ///< The length of the list that follows it in its group.
        text,
        class_reference,
        row,
        group,
    };
    enum class Use : std::uint8_t {
        unread,
        read,
        unresolved,  ///< It was read as none, since it names a row or a class that does not exist now.
    };

    Kind kind = Kind::group;
    Use use = Use::unread;
    std::uint64_t number = 0;
    std::string name{};  ///< Empty for a member that is known by its position.
    std::string text{};
    std::vector<SavedValue> items{};

    /// The first item of that name that is still unread, or null.
    SavedValue* find_unread(std::string_view item_name);
};

inline constexpr std::size_t max_saved_depth = 256;

/// Appends values to a string. A group reaches it in pieces, and is whole there once the outermost one is closed.
class SavedEncoder {
public:
    struct Mark {
        std::size_t size = 0;
        std::size_t depth = 0;
    };

    explicit SavedEncoder(std::string& bytes) : bytes_(bytes) {}

    /// It names the value that follows.
    void name(std::string_view name);
    void put(SavedValue::Kind kind, std::uint64_t number);
    void put(SavedValue::Kind kind, std::string_view text);
    /// Throws `std::length_error` past `max_saved_depth`.
    void open();
    void close();
    void put(const SavedValue& value);

    [[nodiscard]] Mark mark() const { return {bytes_.size() + buffered_, depth_}; }
    /// Takes back all that was written after the mark.
    void rewind(Mark mark);

private:
    void add_tag(std::uint8_t tag);
    void add_token(std::uint8_t tag, std::uint64_t number);
    void add_text(std::uint8_t tag, std::string_view text);
    void flush();

    std::string& bytes_;
    /// Appending each byte to the string would be half of an autosave's time.
    std::array<char, 256> buffer_{};
    std::size_t buffered_ = 0;
    std::size_t depth_ = 0;
};

/// Removes one value from the front of `bytes`, which are untrusted.
Result<SavedValue> take_saved_value(std::string_view& bytes);

/// Whether anything inside a value that has been read is unread or unresolved.
bool has_unknown_parts(const SavedValue& value);

/// Puts those parts of `stored` back into a newer copy of it. An element of a list gets them only if it is unchanged.
void merge_unknown_parts(SavedValue& fresh, const SavedValue& stored);

/// `fresh` is what has just been read from `stored`. Unresolved keys all read as none, so a map or a set has only one
/// of them. This marks the other elements as unread, which keeps them whole.
void keep_dropped_elements(const SavedValue& fresh, SavedValue& stored);

/// A reference is `{"ref": id}`. Of several values with one name, the later ones are called `name#2` and so on.
Value to_value(const SavedValue& value);

}  // namespace sheaf::detail
