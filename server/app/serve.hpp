#pragma once

namespace sheaf {
class Server;
}

namespace sheaf::program {

class Monitor;

/// Ticks and answers the console until the match is over. A stop signal ends it in good order. `monitor` may be null.
void serve(Server& server, Monitor* monitor);

}  // namespace sheaf::program
