#include "monitor.hpp"

#include <stdexcept>

// Takes the place of monitor/ in a build without its libraries.
namespace sheaf::program {

std::unique_ptr<Monitor> start_monitor(const MonitorOptions& options) {
    if (!options.metrics && !options.agones) return nullptr;
    throw std::invalid_argument(std::string(options.metrics ? "--metrics" : "--agones") +
                                " is not in this build: install prometheus-cpp and Boost.Beast, and build again");
}

}  // namespace sheaf::program
