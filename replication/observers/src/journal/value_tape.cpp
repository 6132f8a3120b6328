#include "journal/value_tape.hpp"

#include <sheaf/core/detail/value_tree.hpp>
#include <sheaf/replication/detail/world_guids.hpp>

#include <algorithm>
#include <bit>
#include <exception>
#include <string>
#include <utility>

namespace sheaf::detail {
namespace {

enum class TapeCall : std::uint8_t {
    null,
    boolean,
    integer,
    natural,
    real32,
    real64,
    text,
    reference,
    size,
    open,
    name,
    close
};

class TapeWriter final : public ValueWriter {
public:
    explicit TapeWriter(FrameOut& out) : out_(out) {}

    void boolean(bool value) override { add(TapeCall::boolean).byte(value); }
    void integer(std::int64_t value, unsigned /*bits*/) override { add(TapeCall::integer).integer(value); }
    void natural(std::uint64_t value, unsigned /*bits*/) override { add(TapeCall::natural).natural(value); }
    void real32(float value) override { add(TapeCall::real32).fixed(std::bit_cast<std::uint32_t>(value), 4); }
    void real64(double value) override { add(TapeCall::real64).fixed(std::bit_cast<std::uint64_t>(value), 8); }
    void text(std::string_view value) override { add(TapeCall::text).text(value); }
    void reference(const AnchorPtr& target) override { add(TapeCall::reference).guid(guid_of(target)); }
    void row(const TableRow* entry) override { entry != nullptr ? text(path_of(entry)) : presence(false); }
    void presence(bool present) override {
        if (!present) add(TapeCall::null);
    }
    void size(std::size_t /*count*/) override { add(TapeCall::size); }
    void open(Group group) override { add(TapeCall::open).byte(group); }
    void name(std::string_view member) override { add(TapeCall::name).text(member); }
    void close() override { add(TapeCall::close); }

    // These write a `Value`.
    void operator()(std::monostate /*nothing*/) { presence(false); }
    void operator()(bool value) { boolean(value); }
    void operator()(std::int64_t value) { integer(value, 64); }
    void operator()(std::uint64_t value) { natural(value, 64); }
    void operator()(double value) { real64(value); }
    void operator()(const std::string& value) { text(value); }
    void operator()(const Value::List& list) {
        open(Group::tuple);
        for (const Value& element : list) std::visit(*this, element.data);
        close();
    }
    void operator()(const Value::Record& record) {
        open(Group::record);
        for (const Value::Field& field : record) {
            name(field.name);
            std::visit(*this, field.value.data);
        }
        close();
    }

private:
    FrameOut& add(TapeCall call) {
        out_.byte(call);
        return out_;
    }

    FrameOut& out_;
};

void play_tape_call(FrameIn& in, ValueWriter& out, std::optional<std::span<const NetGuid>> live) {
    switch (in.choice(TapeCall::close)) {
        case TapeCall::null: return out.presence(false);
        case TapeCall::boolean: return out.boolean(take_flag(in));
        case TapeCall::integer: return out.integer(in.integer(), 64);
        case TapeCall::natural: return out.natural(in.natural(), 64);
        case TapeCall::real32: return out.real32(std::bit_cast<float>(static_cast<std::uint32_t>(in.fixed(4))));
        case TapeCall::real64: return out.real64(std::bit_cast<double>(in.fixed(8)));
        case TapeCall::text: return out.text(in.text());
        case TapeCall::reference: {
            const NetGuid target = in.guid();
            return out.natural(!live || std::ranges::find(*live, target) != live->end() ? target.value : 0, 64);
        }
        case TapeCall::size: return out.size(0);
        case TapeCall::open: return out.open(in.choice(Group::bag));
        case TapeCall::name: return out.name(in.text());
        case TapeCall::close: return out.close();
    }
}

}  // namespace

void TapeRecorder::record(FunctionRef<void(ValueWriter&)> write) {
    TapeWriter writer(tape_);
    const auto give_up = [&](const std::string& cause) {
        tape_.clear();
        writer.text("cannot be shown: " + cause);
    };
    tape_.clear();
    // A trace must not end a match. The exception is reported when the value is replicated.
    try {
        write(writer);
    } catch (const std::exception& error) {
        give_up(error.what());
    } catch (...) {
        give_up("an unknown exception");
    }
}

std::string_view TapeRecorder::of(const Blob& blob, const ValueType& type, InnerFormats formats, const Engine& engine) {
    record([&](ValueWriter& out) {
        type.with_temporary([&](void* value) {
            const auto as_pending = [](NetGuid guid) { return AnchorPtr::make(nullptr, guid); };
            if (decode_blob(blob, as_pending, type, value, formats, &engine)) type.write(out, value);
        });
    });
    return tape_.view();
}

std::string_view TapeRecorder::of(const Property& property, const Lane* lanes) {
    record([&](ValueWriter& out) {
        property.type->with_temporary([&](void* value) {
            property.quantiser->restore(lanes, value);
            property.type->write(out, value);
        });
    });
    return tape_.view();
}

std::string_view TapeRecorder::of(const Value::Record& fields) {
    tape_.clear();
    TapeWriter writer(tape_);
    writer(fields);
    return tape_.view();
}

Value play_tape(std::string_view tape, std::optional<std::span<const NetGuid>> live) {
    const auto play = [&](ValueWriter& out) {
        for (FrameIn in(tape); !in.at_end();) play_tape_call(in, out, live);
    };
    return to_value(play, [](const AnchorPtr& /*target*/) { return Value{}; });
}

Value::Record play_record_tape(std::string_view tape) {
    Value value = play_tape(tape);
    auto* record = std::get_if<Value::Record>(&value.data);
    return record != nullptr ? std::move(*record) : Value::Record{};
}

std::uint64_t hash_of_call(NetGuid target, std::size_t rpc, BitView arguments) {
    std::uint64_t hash = 0;
    const auto mix = [&](std::uint64_t word) {
        // The finaliser of SplitMix64.
        hash = (hash ^ word) + 0x9e3779b97f4a7c15U;
        hash = (hash ^ (hash >> 30U)) * 0xbf58476d1ce4e5b9U;
        hash = (hash ^ (hash >> 27U)) * 0x94d049bb133111ebU;
        hash ^= hash >> 31U;
    };
    mix(target.value);
    mix(rpc);
    mix(arguments.size);
    for (std::size_t start = 0; start < arguments.size; start += 64)
        mix(arguments.load(start, static_cast<unsigned>(std::min<std::size_t>(64, arguments.size - start))));
    return hash;
}

}  // namespace sheaf::detail
