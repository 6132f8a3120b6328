#pragma once

#include <sheaf/core/world/engine.hpp>
#include <sheaf/host/control_message.hpp>

#include <map>
#include <string>
#include <vector>

namespace sheaf::detail {

/// Gives a client's tables the numbers by which the server knows them. One that the server has never listed has none.
///
/// A table keeps its number when the server unloads it, since its rows may still be on their way. The server never
/// gives that number to another.
class TableFollower {
public:
    explicit TableFollower(Engine& engine);
    TableFollower(const TableFollower&) = delete;
    TableFollower& operator=(const TableFollower&) = delete;

    /// An error names the table that is missing here or differs.
    Result<void> follow(const std::vector<SyncedTable>& tables);

private:
    void renumber() const;

    Engine& engine_;
    std::map<std::string, SyncedTable> agreed_;
    ScopedSubscription on_module_loaded_;
};

}  // namespace sheaf::detail
