#pragma once

#include "session/transcript.hpp"

#include <string>
#include <vector>

namespace sheaf::fuzz {

/// What one short match between a real server and a real client left behind.
struct Scene {
    Transcript to_client;
    std::vector<std::string> server_trace;
    std::vector<std::string> client_trace;
    std::string server_dump;
    std::string client_dump;
    std::string replay_file;
};

/// Between them they send all that a server can. They are played on first use.
const std::vector<Scene>& scenes();

}  // namespace sheaf::fuzz
