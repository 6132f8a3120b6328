#include "inspector/same_origin.hpp"

#include "http/http_listener.hpp"

#include <sheaf/net/detail/host_and_port.hpp>

#include <optional>
#include <string>

namespace sheaf::program {

Result<void> check_same_origin(const HttpRequest& request) {
    // A site can point its own name at this machine (DNS rebinding), and then passes every check below. It cannot do
    // that with an address or with `localhost`. Any address and port will do, since a tunnel changes both.
    const std::string host = request.header("host").value_or("");
    const std::optional<detail::HostAndPort> parts = detail::parse_host_and_port(host);
    if (!parts || (parts->host != "localhost" && !is_ip_address(parts->host)))
        return Error{"open the inspector by its IP address or as localhost, and not by a host name"};

    const std::string origin = "http://" + host;
    const std::string site = request.header("sec-fetch-site").value_or("none");
    if (request.header("origin").value_or(origin) != origin || (site != "none" && site != "same-origin") ||
        !(request.header("referer").value_or(origin) + '/').starts_with(origin + '/')) {
        return Error{"the inspector answers no other site's page; enter its address in the address bar"};
    }
    return {};
}

Result<void> check_asked_by_script(const HttpRequest& request) {
    if (!request.header("x-sheaf-inspector")) return Error{"a request for data needs the header X-Sheaf-Inspector"};
    return {};
}

}  // namespace sheaf::program
