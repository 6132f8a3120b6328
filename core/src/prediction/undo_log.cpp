#include "prediction/undo_log.hpp"

#include "base/raise.hpp"
#include "smoothing/smoothed_state.hpp"

#include <sheaf/core/detail/run_callback.hpp>

#include <ranges>
#include <stdexcept>
#include <utility>

namespace sheaf::detail {

bool UndoLog::keep_value(Object& object, std::size_t index) {
    const Property& property = object.type().info().properties[index];
    if (property.is_predicted ? smoothed_state_of(object).prediction != nullptr : mode == Mode::first_run) return false;
    if (property.is_container()) {
        raise<std::logic_error>(
            "a step that a client runs again cannot write {}.{}; ask has_authority() or Step::is_new first",
            object.type().class_name(), property.name);
    }
    Entry entry{&object, &property};
    if (property.quantiser) {
        property.quantiser->quantise(property.address(object), entry.lanes.data());
    } else {
        entry.value = std::make_unique<ValueQueue>();
        property.type->write(*entry.value, property.address(object));
    }
    entries_.push_back(std::move(entry));
    return true;
}

void UndoLog::undo_all() {
    mode = Mode::off;
    for (const Entry& entry : entries_ | std::views::reverse) {
        run_callback(*entry.object, entry.property->name, [&] {
            void* address = entry.property->address(*entry.object);
            entry.value ? entry.property->type->read(*entry.value, address)
                        : entry.property->quantiser->restore(entry.lanes.data(), address);
        });
    }
    entries_.clear();
}

}  // namespace sheaf::detail
