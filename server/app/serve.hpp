#pragma once

namespace sheaf {
class Server;
}

namespace sheaf::program {

/// Ticks and answers the console until the match is over. A stop signal ends it in good order.
void serve(Server& server);

}  // namespace sheaf::program
