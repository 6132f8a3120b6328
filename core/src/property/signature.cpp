#include <sheaf/core/detail/property.hpp>

#include <string>
#include <utility>

namespace sheaf::detail {
namespace {

class SignatureWriter final : public ValueWriter {
public:
    std::string signature;

    void boolean(bool /*value*/) override { add("bool"); }
    void integer(std::int64_t /*value*/, unsigned bits) override { add("int" + std::to_string(bits)); }
    void natural(std::uint64_t /*value*/, unsigned bits) override { add("uint" + std::to_string(bits)); }
    void real32(float /*value*/) override { add("float32"); }
    void real64(double /*value*/) override { add("float64"); }
    void text(std::string_view /*value*/) override { add("string"); }
    void reference(const AnchorPtr& /*target*/) override { add("ref"); }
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

    /// The limit ends the descent into a type that holds a list of itself.
    bool wants_types() const override { return closers_.size() < 8; }

private:
    void add(const std::string& word) {
        add_prefix(word);
        needs_comma_ = true;
    }
    void add_prefix(const std::string& word) {
        if (std::exchange(needs_comma_, false)) signature += ',';
        signature += word;
    }

    std::string closers_;
    bool needs_comma_ = false;
};

}  // namespace

std::string signature_of(const ValueType& type) {
    SignatureWriter writer;
    type.with_temporary([&](void* value) { type.write(writer, value); });
    return writer.signature;
}

}  // namespace sheaf::detail
