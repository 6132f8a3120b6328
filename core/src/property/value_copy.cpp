#include "property/value_queue.hpp"

#include <sheaf/core/detail/property.hpp>

#include <stdexcept>

namespace sheaf::detail {

void copy_value(FunctionRef<void(ValueWriter&)> write, FunctionRef<void(ValueReader&)> read) {
    ValueQueue queue;
    write(queue);
    read(queue);
    if (queue.failed()) throw std::runtime_error(queue.problem);
}

void read_and_discard(const Property& property, ValueReader& in) {
    const auto read_one = [&] { property.type->with_temporary([&](void* value) { property.type->read(in, value); }); };
    if (!property.is_container()) return read_one();
    in.open(Group::record);
    for (std::size_t left = in.size(); left > 0 && !in.failed(); --left) read_one();
    in.close();
}

}  // namespace sheaf::detail
