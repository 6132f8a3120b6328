#include "catch.hpp"

#include <sheaf/testing/detail/memory_network.hpp>

#include <transports.md.hpp>

namespace docs::transports {

TEST_CASE("the manual's transport passes the conformance suite") {
    sheaf::detail::MemoryNetwork network;
    CHECK(check_narrow([&] { return network.listen(); }, [&] { return network.connect(); }) ==
          std::vector<std::string>{});
}

}  // namespace docs::transports
