#include "replay/stored_value.hpp"

#include "replay/replay_format.hpp"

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

class LoadingReader final : public BoundedReader {
public:
    /// It allows the memory that a client would. On the wire a reference counts as four bytes, and here as one or more.
    LoadingReader(ByteReader& in, std::size_t bytes, FindRow find_row)
        : BoundedReader(4 * bytes), in_(in), find_row_(find_row) {}

    bool boolean() override { return in_.choice(true); }
    std::int64_t integer(unsigned bits) override { return within_bits(in_.integer(), bits); }
    std::uint64_t natural(unsigned bits) override { return within_bits(in_.natural(), bits); }
    float real32() override { return std::bit_cast<float>(static_cast<std::uint32_t>(in_.fixed(4))); }
    double real64() override { return std::bit_cast<double>(in_.fixed(8)); }
    std::string text() override { return std::string(in_.text()); }
    bool presence() override { return in_.choice(true); }
    std::size_t size() override { return in_.count(); }
    std::size_t list_size(std::size_t element_bytes) override {
        return within_memory(element_bytes == 0 ? in_.natural() : size(), element_bytes);
    }
    AnchorPtr reference() override {
        const NetGuid guid = in_.guid();
        if (guid.value == gone_reference) return AnchorPtr::make_gone();
        return guid ? AnchorPtr::make(nullptr, guid) : AnchorPtr{};
    }

    const TableRow* row(const std::type_info& type) override {
        const std::string_view path = in_.text();
        return path.empty() ? nullptr : find_row_(type, path);
    }
    void fail(std::string_view /*reason*/) override { in_.fail(); }
    bool failed() const override { return in_.failed(); }

private:
    ByteReader& in_;
    FindRow find_row_;
};

}  // namespace

void store_value(ByteWriter& out, const ValueType& type, const void* value, GuidOfTarget guid_of_target) {
    StoringWriter writer(out, guid_of_target);
    type.write(writer, value);
}

bool load_value(std::string_view bytes, const ValueType& type, void* value, FindRow find_row) {
    ByteReader in(bytes);
    LoadingReader reader(in, bytes.size(), find_row);
    type.read(reader, value);
    return !in.failed() && in.at_end();
}

std::string stored_type(const Property& property, Signer sign) {
    if (!property.is_container()) return sign(*property.type);
    return (property.kind == PropertyKind::array ? "array of " : "map of ") + sign(*property.type);
}

}  // namespace sheaf::detail::replay
