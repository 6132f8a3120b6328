#include "values/blob.hpp"

#include <sheaf/core/detail/format_scope.hpp>
#include <sheaf/core/detail/tables.hpp>
#include <sheaf/core/detail/value_tree.hpp>
#include <sheaf/net/detail/bit_reader.hpp>
#include <sheaf/replication/detail/world_guids.hpp>

#include <bit>
#include <optional>

namespace sheaf::detail {
namespace {

constexpr unsigned integer_order = 4;
constexpr unsigned size_order = 2;
/// A row's place does not take its width from the table, so that a side that lacks the table can skip it.
constexpr unsigned row_order = 5;

class BlobWriter final : public ValueWriter {
public:
    BlobWriter(BitWriter& out, std::vector<NetGuid>& references, std::vector<MemberSize>& members,
               GuidOfTarget guid_of_target, InnerFormats formats)
        : out_(out), references_(references), members_(members), guid_of_target_(guid_of_target), formats_(formats) {}

    void boolean(bool value) override { out_.write_bool(value); }
    void integer(std::int64_t value, unsigned bits) override {
        if (write_quantised(&value)) return;
        if (bits == 8)
            out_.write(static_cast<std::uint64_t>(value), 8);
        else
            out_.write_signed(value, integer_order);
    }
    void natural(std::uint64_t value, unsigned bits) override {
        if (write_quantised(&value)) return;
        if (bits == 8)
            out_.write(value, 8);
        else
            out_.write_varint(value, integer_order);
    }
    void real32(float value) override {
        if (!write_quantised(&value)) out_.write(std::bit_cast<std::uint32_t>(value), 32);
    }
    void real64(double value) override {
        if (!write_quantised(&value)) out_.write(std::bit_cast<std::uint64_t>(value), 64);
    }
    void text(std::string_view value) override { out_.write_string(value); }
    void presence(bool present) override { out_.write_bool(present); }
    void size(std::size_t count) override {
        begin_member();
        out_.write_varint(count, size_order);
    }
    void reference(const AnchorPtr& target) override {
        if (target.state() == RefState::gone)
            references_.push_back(gone_guid);
        else
            references_.push_back(target.state() == RefState::null ? NetGuid{} : guid_of_target_(target));
    }
    void row(const TableRow* entry) override {
        // Only a client can hold a row of a table that the other side lacks.
        const std::optional<std::uint32_t> table = entry != nullptr ? entry->table->number : std::nullopt;
        out_.write_varint(table ? entry->index + 1 : 0, row_order);
        if (table) out_.write_varint(*table);
    }

    void enter(const ValuePart& part) override {
        formats_.enter(part);
        ++depth_;
        if (part.kind == ValuePart::Kind::built_in) begin_member();
    }
    void leave() override {
        formats_.leave();
        if (member_depth_ == depth_--) member_depth_.reset();
    }

    /// Whatever has been written since the last member ended becomes one.
    void end_member() {
        const MemberSize end{static_cast<std::uint32_t>(out_.size()), static_cast<std::uint32_t>(references_.size())};
        if (end != last_end_) members_.push_back({end.bits - last_end_.bits, end.references - last_end_.references});
        last_end_ = end;
    }

private:
    /// The member lasts until the part that is being written ends.
    void begin_member() {
        if (member_depth_) return;
        member_depth_ = depth_;
        if (members_.size() + 1 < max_members) end_member();
    }
    /// Returns false if the number has no format.
    bool write_quantised(const void* number) {
        const Quantiser* quantiser = formats_.next_number();
        if (quantiser == nullptr) return false;
        Lane lane = 0;
        quantiser->quantise(number, &lane);
        out_.write(lane, quantiser->lane_bits.front());
        return true;
    }

    BitWriter& out_;
    std::vector<NetGuid>& references_;
    std::vector<MemberSize>& members_;
    GuidOfTarget guid_of_target_;
    FormatScope formats_;
    std::size_t depth_ = 0;
    std::optional<std::size_t> member_depth_;
    MemberSize last_end_;
};

class BlobReader final : public BoundedReader {
public:
    BlobReader(const Blob& blob, TargetOfGuid target_of_guid, InnerFormats formats, const Engine* engine)
        : BoundedReader(blob.bytes()),
          in_(blob.bits.view()),
          references_(blob.references),
          target_of_guid_(target_of_guid),
          formats_(formats),
          engine_(engine) {}

    bool boolean() override { return in_.read_bool(); }
    std::int64_t integer(unsigned bits) override {
        if (std::int64_t value = 0; read_quantised(&value)) return value;
        return bits == 8 ? static_cast<std::int8_t>(in_.read(8)) : within_bits(in_.read_signed(integer_order), bits);
    }
    std::uint64_t natural(unsigned bits) override {
        if (std::uint64_t value = 0; read_quantised(&value)) return value;
        return bits == 8 ? in_.read(8) : within_bits(in_.read_varint(integer_order), bits);
    }
    float real32() override {
        if (float value = 0; read_quantised(&value)) return value;
        return std::bit_cast<float>(static_cast<std::uint32_t>(in_.read(32)));
    }
    double real64() override {
        if (double value = 0; read_quantised(&value)) return value;
        return std::bit_cast<double>(in_.read(64));
    }
    std::string text() override { return in_.read_string(in_.remaining() / 8); }
    bool presence() override { return in_.read_bool(); }

    std::size_t size() override {
        const std::size_t count = in_.read_size(size_order);
        return check(count <= in_.remaining() + references_.size(), "a list is longer than its data") ? count : 0;
    }
    std::size_t list_size(std::size_t element_bytes) override {
        return within_memory(element_bytes == 0 ? in_.read_varint(size_order) : size(), element_bytes);
    }
    AnchorPtr reference() override {
        if (failed() || !check(!references_.empty(), "a reference is missing")) return {};
        const NetGuid guid = references_.front();
        references_ = references_.subspan(1);
        if (guid == gone_guid) return AnchorPtr::make_gone();
        return guid ? target_of_guid_(guid) : AnchorPtr{};
    }

    const TableRow* row(const std::type_info& type) override {
        const std::size_t place = in_.read_size(row_order);
        if (place == 0) return nullptr;
        const std::uint64_t number = in_.read_varint();
        // The server may still hold a row of a module that it unloaded before this client joined.
        const TableData* table = engine_ != nullptr ? tables_of(*engine_).find_numbered(type, number) : nullptr;
        if (table == nullptr || !check(place <= table->rows.size(), "it names a row past the end of its table"))
            return nullptr;
        // A call from before a reload names a row of the old table, whose struct may have another layout.
        const TableRow& named = table->rows[place - 1];
        const TableData* present = tables_of(*engine_).find(table->recipe.name);
        return present != nullptr && present != table ? present->find(named.name) : &named;
    }

    void enter(const ValuePart& part) override { formats_.enter(part); }
    void leave() override { formats_.leave(); }
    void fail(std::string_view reason) override {
        if (!failed()) problem_ = reason;
        in_.fail();
    }
    bool failed() const override { return in_.failed(); }

    Result<> finish() {
        check(in_.remaining() == 0 && references_.empty(), "it has data left over");
        if (!failed()) return {};
        return Error{problem_.empty() ? "it is cut short" : problem_};
    }

private:
    /// Returns false if the number has no format.
    bool read_quantised(void* number) {
        const Quantiser* quantiser = formats_.next_number();
        if (quantiser == nullptr) return false;
        const Lane lane = in_.read(quantiser->lane_bits.front());
        quantiser->restore(&lane, number);
        return true;
    }

    BitReader in_;
    std::span<const NetGuid> references_;
    TargetOfGuid target_of_guid_;
    FormatScope formats_;
    const Engine* engine_;
    std::string problem_;
};

}  // namespace

Blob Blob::with_targets_replaced(std::span<const NetGuid> targets, NetGuid replacement) const {
    Blob copy = *this;
    const auto is_target = [&](NetGuid each) { return std::ranges::binary_search(targets, each); };
    std::ranges::replace_if(copy.references, is_target, replacement);
    return copy;
}

const Blob& BlobEncoder::encode(ValueSource source, GuidOfTarget guid_of_target, InnerFormats formats) {
    bits_.clear();
    blob_.references.clear();
    members_.clear();
    BlobWriter writer(bits_, blob_.references, members_, guid_of_target, formats);
    source(writer);
    writer.end_member();
    blob_.bits.assign(bits_.view());
    return blob_;
}

const Blob& BlobEncoder::encode(const ValueType& type, const void* value, GuidOfTarget guid_of_target,
                                InnerFormats formats) {
    return encode([&](ValueWriter& out) { type.write(out, value); }, guid_of_target, formats);
}

Result<> decode_blob(const Blob& blob, TargetOfGuid target_of_guid, ValueTarget target, InnerFormats formats,
                     const Engine* engine) {
    BlobReader reader(blob, target_of_guid, formats, engine);
    target(reader);
    return reader.finish();
}

Result<> decode_blob(const Blob& blob, TargetOfGuid target_of_guid, const ValueType& type, void* value,
                     InnerFormats formats, const Engine* engine) {
    return decode_blob(blob, target_of_guid, [&](ValueReader& in) { type.read(in, value); }, formats, engine);
}

Value blob_to_value(const Blob& blob, const ValueType& type, InnerFormats formats, const Engine& engine) {
    Value result;
    type.with_temporary([&](void* value) {
        const auto as_pending = [](NetGuid guid) { return AnchorPtr::make(nullptr, guid); };
        if (!decode_blob(blob, as_pending, type, value, formats, &engine)) return;
        result = to_value([&](ValueWriter& out) { type.write(out, value); },
                          [](const AnchorPtr& target) { return Value{guid_of(target).value}; });
    });
    return result;
}

}  // namespace sheaf::detail
