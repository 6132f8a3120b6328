#pragma once

#include "save/saved_value.hpp"

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/detail/value_codec.hpp>
#include <sheaf/core/world/engine.hpp>

#include <optional>
#include <string>
#include <vector>

namespace sheaf::detail {

/// Gives what a saved reference stands for. The id is not zero.
using TargetOfId = FunctionRef<AnchorPtr(std::uint64_t)>;

/// Null if no loaded module has the class, under that name or a later one.
const Class* find_saved_class(const Engine& engine, std::string_view name);

/// Reads a `SavedValue` into a type that may have changed since, and marks the parts that it has read. A struct's
/// members match by name, and a number fits any type that can hold it.
class SavedReader final : public FileReader {
public:
    SavedReader(SavedValue& root, const Engine& engine, TargetOfId target_of)
        : engine_(engine), target_of_(target_of), pending_(&root) {}

    /// Why it has failed.
    [[nodiscard]] std::string error() const { return error_.value_or(""); }

    bool boolean() override;
    std::int64_t integer(unsigned bits) override;
    std::uint64_t natural(unsigned bits) override;
    float real32() override;
    double real64() override;
    std::string text() override;
    std::string class_name(const ClassKey& base, bool is_soft) override;
    AnchorPtr reference() override;
    const TableRow* row(const std::type_info& type) override;
    bool presence() override;
    std::size_t size() override;
    void open(Group group) override;
    bool name(std::string_view member) override;
    void close() override;
    void fail(std::string_view reason) override;
    bool failed() const override { return error_.has_value(); }

    // A save always has the layout that cereal wrote, and none of the shorter spellings of a file.
    std::size_t choose(const std::type_info& /*type*/, std::size_t /*count*/,
                       FunctionRef<void(std::size_t)> /*attempt*/, std::string_view /*expected*/) override {
        return 0;
    }
    bool is_in_table() const override { return false; }
    bool has_key(std::string_view key) const override;

private:
    struct Frame {
        SavedValue* group = nullptr;  ///< Null after a failure.
        std::size_t next_unnamed = 0;
        std::size_t next_named = 0;
    };

    /// Null after a failure.
    SavedValue* take();
    SavedValue* take(SavedValue::Kind kind, std::string_view expected);
    template <class Number>
    Number take_number(Number min, Number max);

    const Engine& engine_;
    TargetOfId target_of_;
    std::vector<Frame> frames_;
    SavedValue* pending_;          ///< The next value, if it is already chosen.
    std::uint64_t optionals_ = 0;  ///< How many have been opened around it.
    std::optional<std::string> error_;
};

/// Reads the item of that name. Nothing if the group has none that fits.
template <class T>
std::optional<T> take_item(SavedValue& group, std::string_view name, const Engine& engine, TargetOfId target_of) {
    SavedValue* item = group.find_unread(name);
    if (item == nullptr) return std::nullopt;
    SavedReader in(*item, engine, target_of);
    T value = read_value<T>(in);
    if (!in.failed()) return value;
    item->use = SavedValue::Use::unread;
    return std::nullopt;
}

/// The same for a value that holds no reference.
template <class T>
std::optional<T> take_item(SavedValue& group, std::string_view name, const Engine& engine) {
    return take_item<T>(group, name, engine, [](std::uint64_t /*id*/) { return AnchorPtr(); });
}

}  // namespace sheaf::detail
