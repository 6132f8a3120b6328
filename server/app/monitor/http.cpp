#include "http.hpp"

#include <httplib.h>

#include <chrono>

namespace sheaf::program {
namespace {

/// cpp-httplib's own listener takes any number of headers for any length of time, so it is given requests in memory.
class HttpResponder final : public httplib::Server {
public:
    explicit HttpResponder(const HttpSite& site) {
        set_pre_routing_handler([&site](const httplib::Request& request, httplib::Response& response) {
            const bool is_read = request.method == "GET" || request.method == "HEAD";
            const HttpPage page = is_read ? site(request.path) : HttpPage{405, "only GET and HEAD are served\n"};
            if (!is_read) response.set_header("Allow", "GET, HEAD");
            response.status = page.status;
            response.set_content(page.text, page.content_type);
            return HandlerResponse::Handled;
        });
    }

    /// A template, since the parameters differ between versions of the library.
    void respond(auto& stream) {
        // Ranges and compression would let a request choose how much work its answer is.
        const auto simplify = [](httplib::Request& request) {
            request.ranges.clear();
            request.headers.erase("Accept-Encoding");
        };
        bool is_closed = false;
        if constexpr (requires { this->process_request(stream, true, is_closed, simplify); }) {
            this->process_request(stream, true, is_closed, simplify);
        } else {
            this->process_request(stream, "", 0, "", 0, true, is_closed, simplify);
        }
    }
};

}  // namespace

std::string answer_http_request(std::string_view head, const HttpSite& site) {
    httplib::detail::BufferStream stream;
    stream.write(head.data(), head.size());
    HttpResponder(site).respond(stream);
    return stream.get_buffer().substr(head.size());
}

LocalHttpClient::LocalHttpClient(std::uint16_t port) : client_(std::make_unique<httplib::Client>("127.0.0.1", port)) {
    // `interrupt` has to wait for a connect.
    client_->set_connection_timeout(std::chrono::milliseconds(500));
    client_->set_read_timeout(std::chrono::seconds(2));
    client_->set_write_timeout(std::chrono::seconds(2));
}

LocalHttpClient::~LocalHttpClient() = default;

std::optional<std::string> LocalHttpClient::send_json(const std::string& method, const std::string& path,
                                                      const std::string& body) {
    httplib::Request request;
    request.method = method;
    request.path = path;
    request.body = body;
    request.set_header("Content-Type", "application/json");
    const httplib::Result result = client_->send(request);
    if (!result) return result.error() == httplib::Error::Connection ? "nothing listens there" : "it does not answer";
    if (result->status / 100 != 2) return "it answers with status " + std::to_string(result->status);
    return std::nullopt;
}

void LocalHttpClient::interrupt() {
    client_->stop();
}

}  // namespace sheaf::program
