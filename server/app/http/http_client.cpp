#include "http/http_client.hpp"

#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http.hpp>

namespace sheaf::program {

Result<void> send_request(std::uint16_t port, const JsonRequest& request, detail::FunctionRef<bool()> must_give_up) {
    namespace http = boost::beast::http;
    using boost::system::error_code;

    http::request<http::string_body> message(http::string_to_verb(request.method), request.path, 11, request.body);
    message.set(http::field::host, "127.0.0.1:" + std::to_string(port));
    message.set(http::field::content_type, "application/json");
    message.keep_alive(false);
    message.prepare_payload();
    boost::beast::flat_buffer buffer;
    http::response_parser<http::string_body> response;
    Result<void> result = Error{"it does not answer"};

    const auto on_answer = [&](error_code error, std::size_t /*bytes*/) {
        if (error) return;
        const unsigned status = response.get().result_int();
        result = status / 100 == 2 ? Result<void>() : Error{"it answers with status " + std::to_string(status)};
    };
    try {
        boost::asio::io_context io;
        boost::beast::tcp_stream stream(io);
        stream.expires_after(std::chrono::seconds(2));
        stream.async_connect({boost::asio::ip::address_v4::loopback(), port}, [&](error_code refused) {
            if (refused) {
                result = Error{"nothing listens there"};
                return;
            }
            http::async_write(stream, message, [&](error_code error, std::size_t /*bytes*/) {
                if (!error) http::async_read(stream, buffer, response, on_answer);
            });
        });
        while (!io.stopped() && !must_give_up()) io.run_for(std::chrono::milliseconds(20));
    } catch (const std::exception& error) {
        // The process may be out of descriptors, and Beast throws for an oversized field.
        return Error{error.what()};
    }
    return result;
}

}  // namespace sheaf::program
