#include <sheaf/core/detail/property.hpp>
#include <sheaf/core/detail/type_writer.hpp>

#include <algorithm>
#include <exception>
#include <string>
#include <typeindex>
#include <utility>
#include <vector>

namespace sheaf::detail {
namespace {

class SignatureWriter final : public TypeWriter {
public:
    explicit SignatureWriter(bool is_shallow) : is_shallow_(is_shallow) {}

    std::string signature;

    void boolean(bool /*value*/) override { add("bool"); }
    void integer(std::int64_t /*value*/, unsigned bits) override { add("int" + std::to_string(bits)); }
    void natural(std::uint64_t /*value*/, unsigned bits) override { add("uint" + std::to_string(bits)); }
    void real32(float /*value*/) override { add("float32"); }
    void real64(double /*value*/) override { add("float64"); }
    void text(std::string_view /*value*/) override { add("string"); }
    void reference(const AnchorPtr& /*target*/) override { add("ref"); }
    void row(const TableRow* /*entry*/) override { add("row"); }
    void presence(bool /*present*/) override { add_prefix("optional "); }
    void size(std::size_t /*count*/) override { add_prefix("list of "); }
    void name(std::string_view member) override { add_prefix(std::string(member) + ":"); }

    void open(Group group) override {
        add_prefix(group == Group::tuple ? "(" : "{");
        closers_ += group == Group::tuple ? ')' : '}';
    }
    void close() override {
        signature += closers_.back();
        closers_.pop_back();
        needs_comma_ = true;
    }

    void qualify(std::string_view words) override { add_prefix(std::string(words) + " "); }
    TypeWriter* type_writer() override { return is_shallow_ ? nullptr : this; }
    bool wants_types() const override { return !is_shallow_ || closers_.size() < 8; }

    /// A recursive type is spelled out once, and from then on is `#N`, for the Nth sample that was begun.
    void sample(const std::type_info& type, FunctionRef<void()> write) override {
        if (is_shallow_) return write();
        const auto known = std::ranges::find_if(
            samples_, [&](const Sample& each) { return each.type == type && (each.is_open || each.is_recursive); });
        if (known != samples_.end()) {
            for (auto each = known; known->is_open && each != samples_.end(); ++each)
                each->is_recursive |= each->is_open;
            return add("#" + std::to_string(known - samples_.begin() + 1));
        }
        const std::size_t index = samples_.size();
        const std::size_t depth = closers_.size();
        samples_.push_back({type});
        try {
            write();
        } catch (const std::exception&) {
            // A game's function may throw on a default value. It does so on both sides, so the signatures still match.
            add("unknown");
            while (closers_.size() > depth) close();
        }
        samples_[index].is_open = false;
    }

private:
    struct Sample {
        std::type_index type;
        bool is_open = true;
        bool is_recursive = false;
    };

    void add(const std::string& word) {
        add_prefix(word);
        needs_comma_ = true;
    }
    void add_prefix(const std::string& word) {
        if (std::exchange(needs_comma_, false)) signature += ',';
        signature += word;
    }

    bool is_shallow_;
    std::vector<Sample> samples_;
    std::string closers_;
    bool needs_comma_ = false;
};

std::string write_signature(const ValueType& type, bool is_shallow) {
    SignatureWriter writer(is_shallow);
    type.with_temporary([&](void* value) { type.write(writer, value); });
    return writer.signature;
}

}  // namespace

std::string signature_of(const ValueType& type) {
    return write_signature(type, false);
}

std::string shallow_signature_of(const ValueType& type) {
    return write_signature(type, true);
}

}  // namespace sheaf::detail
