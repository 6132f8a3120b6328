#include "replay/definitions.hpp"

#include "replay/replay_format.hpp"
#include "replay/stored_value.hpp"

#include <sheaf/core/detail/net_view.hpp>

namespace sheaf::detail::replay {

std::uint64_t Definitions::number_of(const Class& type) {
    const auto [entry, is_new] = numbers_.try_emplace(NetView(type).serial(), numbers_.size() + 1);
    if (!is_new) return entry->second;

    owed_.byte(Tag::type);
    owed_.natural(entry->second);
    owed_.text(type.class_name());
    owed_.natural(type.info().properties.size());
    for (const Property& property : type.info().properties) {
        owed_.text(property.name);
        owed_.text(stored_type(property));
    }
    owed_.natural(type.info().rpcs.size());
    for (const Rpc& rpc : type.info().rpcs) {
        owed_.text(rpc.name);
        owed_.text(signature_of(*rpc.type));
    }
    return entry->second;
}

void Definitions::need_name(NetGuid guid) {
    const Export* entry = package_map_.find_export(guid);
    if (entry == nullptr || !named_.insert(guid.value).second) return;
    need_name(entry->outer);
    owed_.byte(Tag::name);
    owed_.guid(guid);
    owed_.guid(entry->outer);
    owed_.text(entry->name);
}

void Definitions::flush(ByteWriter& frame) {
    frame.append(owed_.view());
    owed_.clear();
}

void Definitions::forget() {
    numbers_.clear();
    named_.clear();
}

}  // namespace sheaf::detail::replay
