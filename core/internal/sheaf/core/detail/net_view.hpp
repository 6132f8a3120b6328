#pragma once

#include <sheaf/core/object/object.hpp>

#include <cstdint>
#include <string_view>
#include <utility>

namespace sheaf::detail {

/// The part of an object's private state that replication and replicated properties use.
class NetView {
public:
    explicit NetView(const Object& object) : state_(object.sheaf_state_) {}

    /// What the network driver keeps for the object. Null while it has nothing.
    NetRecord* record() const { return state_.record; }
    void set_record(NetRecord* record) const { state_.record = record; }
    void set_guid(NetGuid guid) const { state_.guid = guid; }
    /// Takes over an anchor from a driver that is being detached. The object clears it when it is released.
    void adopt_anchor(AnchorPtr anchor) const { state_.ensure_extras().adopted_anchor = std::move(anchor); }

    /// Bit `index % 64` is set if the property with that index may have been written.
    std::uint64_t dirty_bits() const { return state_.dirty; }
    std::uint64_t take_dirty_bits() const { return std::exchange(state_.dirty, 0); }
    void mark_dirty(std::uint64_t bits) const { state_.dirty |= bits; }
    void mark_all_dirty() const { mark_dirty(~std::uint64_t{0}); }
    /// The driver hears of the object's next write, even if that is not the first since the last capture.
    void report_next_write() const { state_.reports_next_write = true; }
    [[nodiscard]] bool reports_next_write() const { return state_.reports_next_write; }
    void on_write_reported() const { state_.reports_next_write = false; }
    /// From now on, a write to an initial-only property is an error.
    void freeze_initial_values() const { state_.frozen = true; }
    bool is_frozen() const { return state_.frozen; }
    /// Null unless somebody has subscribed to that property.
    ChangeSignal* change_signal(std::size_t property) const {
        if (!state_.extras) return nullptr;
        for (const auto& [index, signal] : state_.extras->change_signals) {
            if (index == property) return signal.get();
        }
        return nullptr;
    }
    ChangeSignal& ensure_change_signal(std::size_t property) const {
        if (ChangeSignal* existing = change_signal(property)) return *existing;
        return *state_.ensure_extras().change_signals.emplace_back(property, std::make_unique<ChangeSignal>()).second;
    }

    /// The order of creation within the engine. Unlike an address, it is never reused.
    std::uint64_t serial() const { return state_.serial; }
    VisibilityRule visibility() const { return state_.visibility; }
    void set_visibility(VisibilityRule visibility) const { state_.visibility = visibility; }
    /// Empty unless both sides know the object by name, as they do a placed actor or a default subobject.
    std::string_view stable_name() const {
        return state_.has_stable_name() ? std::string_view(state_.extras->stable_name) : std::string_view();
    }
    bool has_stable_name() const { return state_.has_stable_name(); }
    /// Whether it is a class default object, or inside one.
    bool is_class_default() const { return state_.is_default; }
    bool is_smoothed() const { return state_.smoothed != nullptr; }
    SmoothedState* smoothed_state() const { return state_.smoothed; }
    /// Whether the `Smoother` skips it until its next write.
    bool is_at_rest() const { return state_.at_rest; }
    void set_at_rest(bool is_at_rest) const { state_.at_rest = is_at_rest; }

    /// The call that creates it, such as `spawn`, has yet to return.
    bool is_spawning() const { return state_.spawning; }
    /// A client has created it, and has yet to call `on_created_from_replication`.
    bool is_unannounced() const { return state_.unannounced; }
    /// Each of these stays true once the object has entered that `LifeStage`.
    bool has_started() const { return state_.was_started; }
    bool has_begun_stopping() const { return state_.stage >= LifeStage::stopping; }
    bool has_stopped() const { return state_.stage >= LifeStage::stopped; }
    /// Hides the object from its outer's `inners`. It still exists until the next safe point.
    void unlist() const { state_.unlisted = true; }
    /// Undoes that, for one that is not being destroyed.
    void relist() const { state_.unlisted = false; }

private:
    ObjectState& state_;
};

}  // namespace sheaf::detail
