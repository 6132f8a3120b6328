#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace httplib {
class Client;
}

// All that is asked of cpp-httplib, whose header is slow to compile.
namespace sheaf::program {

struct HttpPage {
    int status = 200;
    std::string text;
    std::string content_type = "text/plain";
};

using HttpSite = std::function<HttpPage(const std::string& path)>;

/// The bytes that answer a request's line and headers. Only GET and HEAD reach `site`.
std::string answer_http_request(std::string_view head, const HttpSite& site);

/// A client of a port on the loopback address.
class LocalHttpClient {
public:
    explicit LocalHttpClient(std::uint16_t port);
    ~LocalHttpClient();

    /// Gives why it failed, if it did.
    std::optional<std::string> send_json(const std::string& method, const std::string& path, const std::string& body);
    /// From another thread: fails the request that is under way, if there is one.
    void interrupt();

private:
    std::unique_ptr<httplib::Client> client_;
};

}  // namespace sheaf::program
