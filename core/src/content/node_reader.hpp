#pragma once

#include "content/file_node.hpp"
#include "content/name_resolver.hpp"

#include <sheaf/core/detail/quantiser.hpp>
#include <sheaf/core/detail/value_io.hpp>

#include <map>
#include <optional>
#include <span>
#include <string>
#include <typeindex>
#include <vector>

namespace sheaf::detail {

/// Reads one member's value from a `FileNode`, and also writes the value out in canonical form for the checksum.
class NodeReader final : public FileReader {
public:
    /// Every number must lie within `format`'s range. `choices` are those of an earlier reader of the same value.
    NodeReader(const FileNode& root, const NumberFormat& format, NameResolver& names,
               std::span<const std::size_t> choices = {})
        : format_(format), names_(names), pending_(&root), line_(root.line), given_choices_(choices) {}

    /// The results of `choose`, in order. The reader that applies the value reuses them, since it does not check names
    /// and so could choose differently.
    const std::vector<std::size_t>& choices() const { return choices_; }

    /// The value in canonical form, which is the same for all its spellings.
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
    const TableRow* row(const std::type_info& type) override;
    std::string class_name(const ClassKey& base, bool is_soft) override;

    bool presence() override;
    std::size_t size() override;
    void open(Group group) override;
    bool name(std::string_view member) override;
    void close() override;

    std::size_t choose(const std::type_info& type, std::size_t count, FunctionRef<void(std::size_t)> attempt,
                       std::string_view expected) override;
    bool is_in_table() const override;
    bool has_key(std::string_view key) const override;

    void fail(std::string_view reason) override;
    bool failed() const override { return failure_.has_value(); }

private:
    struct Frame {
        const FileNode* node = nullptr;  ///< Null where the file has too few values; `close` reports that.
        Group group = Group::record;
        std::size_t bracket_at = 0;
        std::size_t taken = 0;               ///< Values asked for by position.
        std::vector<std::string> members{};  ///< Members asked for by name.
        std::string step{};                  ///< How a message names the value being read, as in `.count`.
        bool is_list = false;
        bool is_labelled = false;
        bool is_map = false;  ///< `node` is a table's list of pairs.
    };
    /// The outcome of reading a value in one spelling.
    struct Attempt {
        std::size_t spelling = 0;
        std::optional<std::string> failure{};
        unsigned line = 0;
        std::size_t accepted = 0;
        std::size_t converted = 0;
    };

    Attempt try_spelling(const FileNode& node, std::size_t spelling, FunctionRef<void(std::size_t)> attempt);
    Attempt best_spelling(const FileNode& node, std::size_t count, FunctionRef<void(std::size_t)> attempt);

    const FileNode* take();
    const FileNode* take(FileNode::Kind kind, std::string_view expected);
    std::string place() const;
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

    std::map<const FileNode*, FileNode> pairs_;  ///< The tables that were read as maps.
    /// Memoises `choose`. Without it, nested values would be tried an exponential number of times.
    std::map<std::pair<const FileNode*, std::type_index>, Attempt> best_attempts_;
    std::span<const std::size_t> given_choices_;
    std::vector<std::size_t> choices_;
    std::size_t accepted_ = 0;   ///< Numbers, texts and booleans that were of the kind asked for.
    std::size_t converted_ = 0;  ///< Numbers written as `3` for a float, or as `3.0` for an integer.
};

/// `text` quoted and escaped, never truncated, so that different texts give different results.
std::string canonical_text(std::string_view text);

}  // namespace sheaf::detail
