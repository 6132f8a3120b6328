#include "credentials.hpp"

#include <sheaf/net/detail/secrets.hpp>
#include <sheaf/net/detail/secure_transport.hpp>
#include <sheaf/net/detail/token_gate.hpp>
#include <sheaf/host/control_message.hpp>

#include <stdexcept>

namespace sheaf::detail {

void pin_server_of_token(ClientOptions& options) {
    options.join_token = std::string(trim_secret(options.join_token));
    if (options.join_token.empty()) return;
    const std::optional<JoinToken> token = JoinToken::read(options.join_token);
    if (!token) throw std::invalid_argument("the join token cannot be read; is it whole, and from sheaf-token issue?");
    if (options.server_key && *options.server_key != token->grant.server_key) {
        throw std::invalid_argument("the join token is for another server than the one whose key is given");
    }
    options.server_key = token->grant.server_key;
}

std::function<std::unique_ptr<Transport>()> server_dialer(const ClientOptions& options, const Log& log) {
    return secure_udp_dialer(
        options.host, options.port, options.server_key,
        {.version = protocol_version, .report = [&log](const std::string& line) { log.warn(line); }});
}

}  // namespace sheaf::detail
