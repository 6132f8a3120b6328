#pragma once

#include <cstdint>
#include <string>

namespace sheaf::program {

struct ListenAddress {
    std::string host;  ///< An IP address without brackets, or `localhost`.
    std::uint16_t port = 0;
};

}  // namespace sheaf::program
