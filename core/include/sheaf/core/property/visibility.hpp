#pragma once

#include <cstdint>

namespace sheaf {

/// Which of the clients that see an actor also see one of its properties or subobjects.
enum class Visibility : std::uint8_t {
    everyone,
    owner_only,  ///< The actor's owning connection.
    skip_owner,  ///< All but the actor's owning connection.
    group_only,  ///< The members of the actor's group.
};

}  // namespace sheaf
