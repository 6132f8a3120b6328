#pragma once

#include "content/file_node.hpp"
#include "content/name_resolver.hpp"

#include <sheaf/core/detail/quantiser.hpp>
#include <sheaf/core/detail/value_io.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sheaf::detail {

/// Reads one member's value from a file, and spells out what it read in one canonical way.
class NodeReader final : public ValueReader {
public:
    /// Every number must lie within `format`'s range.
    NodeReader(const FileNode& root, const NumberFormat& format, NameResolver& names)
        : format_(format), names_(names), pending_(&root), line_(root.line) {}

    /// The same for all spellings of one value.
    const std::string& canonical() const { return canonical_; }
    /// Throws `FileError`, naming `member` and the place within it, if reading failed.
    void finish(std::string_view member) const;

    bool boolean() override;
    std::int64_t integer(unsigned bits) override;
    std::uint64_t natural(unsigned bits) override;
    float real32() override;
    double real64() override;
    std::string text() override;
    void expect_target(const ClassKey& type) override { target_class_ = type; }
    AnchorPtr reference() override;
    std::string class_name(const ClassKey& base, bool is_soft) override;

    bool presence() override;
    std::size_t size() override;
    void open(Group group) override;
    bool name(std::string_view member) override;
    void close() override;

    void fail(std::string_view reason) override;
    bool failed() const override { return failure_.has_value(); }

private:
    struct Frame {
        const FileNode* node = nullptr;  ///< Null where the file has too few values; `close` reports that.
        Group group = Group::record;
        std::size_t bracket_at = 0;
        std::size_t taken = 0;               ///< Values asked for by position.
        std::vector<std::string> members{};  ///< Those asked for by name.
        std::string step{};                  ///< How a message names the value being read, as in `.count`.
        bool is_list = false;
        bool is_labelled = false;
        std::unique_ptr<FileNode> entries{};  ///< A table as a list of pairs, if it is read as a map.
    };

    const FileNode* take();
    const FileNode* take(FileNode::Kind kind, std::string_view expected);
    void separate();
    void check_all_read(const Frame& frame);
    void fail_expecting(std::string_view expected, const FileNode& found);
    std::optional<std::int64_t> whole_number();
    template <class Integer>
    Integer integer_within(Integer min, Integer max);
    template <class Real>
    Real real_number();

    const NumberFormat& format_;
    NameResolver& names_;
    std::vector<Frame> frames_;
    const FileNode* pending_;  ///< The next value, if it is already chosen.
    ClassKey target_class_ = Object::class_key;
    std::string canonical_;
    unsigned line_;
    std::optional<std::string> failure_;
};

/// `text` in quotes, in full, so that no two texts look alike.
std::string canonical_text(std::string_view text);

}  // namespace sheaf::detail
