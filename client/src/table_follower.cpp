#include "table_follower.hpp"

#include <sheaf/core/detail/tables.hpp>

#include <fmt/format.h>

namespace sheaf::detail {

TableFollower::TableFollower(Engine& engine)
    // The game may load a module between two syncs, and its tables' own numbers may mean others on the server.
    : engine_(engine), on_module_loaded_(engine.module_loaded.subscribe([this](Package& /*package*/) { renumber(); })) {
    renumber();
}

Result<void> TableFollower::follow(const std::vector<SyncedTable>& tables) {
    for (const SyncedTable& wanted : tables) {
        const TableData* table = tables_of(engine_).find(wanted.name);
        if (table == nullptr || table->package != wanted.package)
            return Error{fmt::format("the client lacks the table {} of the module {}", wanted.name, wanted.package)};
        if (table->checksum != wanted.checksum)
            return Error{fmt::format("the table {} differs between the server and the client", wanted.name)};
        agreed_[wanted.name] = wanted;
    }
    renumber();
    return {};
}

void TableFollower::renumber() const {
    for (TableData* table : tables_of(engine_).all()) {
        const auto agreed = agreed_.find(table->recipe.name);
        const bool is_shared = agreed != agreed_.end() && agreed->second.checksum == table->checksum;
        table->number = is_shared ? std::optional(agreed->second.number) : std::nullopt;
    }
}

}  // namespace sheaf::detail
