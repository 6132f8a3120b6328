#include "prediction/input_sender.hpp"

#include <sheaf/core/detail/value_io.hpp>

#include <algorithm>

namespace sheaf::detail {
namespace {

/// A call takes at least this many different inputs, and more while they stay within `usual_call_bytes`.
constexpr std::size_t least_inputs_per_call = 4;
constexpr std::size_t usual_call_bytes = 256;
/// In a black-out the oldest inputs are left out, so that they do not use up the client's rate of calls.
constexpr std::size_t most_calls_per_step = 4;

/// Gives equal bytes for equal values, since an input need have no `operator==`.
class InputBytes final : public ValueWriter {
public:
    std::string bytes;

    void boolean(bool value) override { add(value); }
    void integer(std::int64_t value, unsigned bits) override { natural(static_cast<std::uint64_t>(value), bits); }
    void natural(std::uint64_t value, unsigned bits) override {
        for (unsigned shift = 0; shift < bits; shift += 8) bytes += static_cast<char>(value >> shift);
    }
    void real32(float value) override { add(value); }
    void real64(double value) override { add(value); }
    void text(std::string_view value) override {
        size(value.size());
        bytes += value;
    }
    void reference(const AnchorPtr& target) override { add(reinterpret_cast<std::uintptr_t>(target.get())); }
    void presence(bool present) override { add(present); }
    void size(std::size_t count) override { natural(count, 32); }

private:
    template <class T>
    void add(T value) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
};

}  // namespace

void add_unacked(InputState& state, StampedInput input) {
    InputBytes out;
    out.boolean(input.has_press);
    state.step.value_type->write(out, input.value.get());
    input.is_repeat = !state.unacked.empty() && !input.has_press && out.bytes == state.last_bytes;
    state.unacked.push_back({std::move(input), out.bytes.size()});
    state.last_bytes = std::move(out.bytes);
}

void send_unacked(const InputState& state) {
    std::vector<StampedInput> inputs;
    std::vector<std::size_t> starts;
    std::size_t different = 0;
    std::size_t bytes = 0;
    for (const auto& [input, size] : state.unacked) {
        const bool is_full = !input.is_repeat && different >= least_inputs_per_call && bytes + size > usual_call_bytes;
        if (starts.empty() || is_full || inputs.size() - starts.back() == inputs_per_call) {
            starts.push_back(inputs.size());
            different = bytes = 0;
        }
        if (!input.is_repeat || different == 0) {
            ++different;
            bytes += size;
        }
        inputs.push_back(input);
    }
    const std::size_t calls = starts.size();
    starts.push_back(inputs.size());
    for (std::size_t call = calls - std::min(calls, most_calls_per_step); call < calls; ++call)
        state.step.send(state.actor, state.epoch,
                        std::span(inputs).subspan(starts[call], starts[call + 1] - starts[call]));
}

}  // namespace sheaf::detail
