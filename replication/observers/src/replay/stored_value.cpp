#include "replay/stored_value.hpp"

#include "replay/replay_format.hpp"

#include <sheaf/replication/limits.hpp>

#include <algorithm>
#include <bit>

namespace sheaf::detail::replay {
namespace {

class StoringWriter final : public ValueWriter {
public:
    StoringWriter(ByteWriter& out, GuidOfTarget guid_of_target) : out_(out), guid_of_target_(guid_of_target) {}

    void boolean(bool value) override { out_.byte(value); }
    void integer(std::int64_t value, unsigned /*bits*/) override { out_.integer(value); }
    void natural(std::uint64_t value, unsigned /*bits*/) override { out_.natural(value); }
    void real32(float value) override { out_.fixed(std::bit_cast<std::uint32_t>(value), 4); }
    void real64(double value) override { out_.fixed(std::bit_cast<std::uint64_t>(value), 8); }
    void text(std::string_view value) override { out_.text(value); }
    void presence(bool present) override { out_.byte(present); }
    void size(std::size_t count) override { out_.natural(count); }
    void reference(const AnchorPtr& target) override {
        if (target.state() == RefState::gone)
            out_.natural(gone_reference);
        else
            out_.guid(target.state() == RefState::null ? NetGuid{} : guid_of_target_(target));
    }

private:
    ByteWriter& out_;
    GuidOfTarget guid_of_target_;
};

class LoadingReader final : public ValueReader {
public:
    /// It allows the memory that a client would. On the wire a reference counts as four bytes, and here as one or more.
    LoadingReader(ByteReader& in, std::size_t bytes)
        : in_(in), memory_left_(limits::decoded_bytes + limits::decoded_bytes_per_byte * 4 * bytes) {}

    bool boolean() override { return in_.choice(true); }
    std::int64_t integer(unsigned bits) override {
        const std::int64_t value = in_.integer();
        const std::int64_t above = value >> (bits - 1);
        return check(above == 0 || above == -1) ? value : 0;
    }
    std::uint64_t natural(unsigned bits) override {
        const std::uint64_t value = in_.natural();
        return check(std::bit_width(value) <= bits) ? value : 0;
    }
    float real32() override { return std::bit_cast<float>(static_cast<std::uint32_t>(in_.fixed(4))); }
    double real64() override { return std::bit_cast<double>(in_.fixed(8)); }
    std::string text() override { return std::string(in_.text()); }
    bool presence() override { return in_.choice(true); }
    std::size_t size() override { return in_.count(); }
    std::size_t list_size(std::size_t element_bytes) override {
        const std::uint64_t count = element_bytes == 0 ? in_.natural() : size();
        const std::size_t each = std::max(element_bytes, sizeof(void*));
        if (!check(count <= memory_left_ / each)) return 0;
        memory_left_ -= count * each;
        return count;
    }
    AnchorPtr reference() override {
        const NetGuid guid = in_.guid();
        if (guid.value == gone_reference) return AnchorPtr::make_gone();
        return guid ? AnchorPtr::make(nullptr, guid) : AnchorPtr{};
    }

    void open(Group /*group*/) override { check(++depth_ <= limits::value_depth); }
    void close() override { --depth_; }
    void fail(std::string_view /*reason*/) override { in_.fail(); }
    bool failed() const override { return in_.failed(); }

private:
    bool check(bool condition) {
        if (!condition) in_.fail();
        return condition;
    }

    ByteReader& in_;
    std::size_t memory_left_;
    std::size_t depth_ = 0;
};

}  // namespace

void store_value(ByteWriter& out, const ValueType& type, const void* value, GuidOfTarget guid_of_target) {
    StoringWriter writer(out, guid_of_target);
    type.write(writer, value);
}

bool load_value(std::string_view bytes, const ValueType& type, void* value) {
    ByteReader in(bytes);
    LoadingReader reader(in, bytes.size());
    type.read(reader, value);
    return !in.failed() && in.at_end();
}

std::string stored_type(const Property& property, Signer sign) {
    if (!property.is_container()) return sign(*property.type);
    return (property.kind == PropertyKind::array ? "array of " : "map of ") + sign(*property.type);
}

}  // namespace sheaf::detail::replay
