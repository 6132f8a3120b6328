#include <sheaf/core/base/log.hpp>
#include <sheaf/core/detail/utf8.hpp>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <array>
#include <memory>
#include <utility>

namespace sheaf {
namespace {

/// By `LogLevel`.
constexpr std::array spdlog_levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err};

LogSink standard_error_sink(const std::string& name) {
    // Not registered with spdlog, whose registry is global and wants unique names.
    auto logger = std::make_shared<spdlog::logger>(name, std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
    logger->set_pattern("%H:%M:%S.%e %n %^%l%$: %v");
    return [logger](LogLevel level, std::string_view message) {
        logger->log(spdlog_levels.at(static_cast<std::size_t>(level)), message);
    };
}

}  // namespace

Log::Log(const std::string& name, LogSink sink) : sink_(sink ? std::move(sink) : standard_error_sink(name)) {}

void Log::write(LogLevel level, std::string_view message) const {
    sink_(level, printable(message));
}

std::string printable(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const auto [code, bytes] = detail::first_code_point(text);
        if (bytes == 0)
            result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
        else if (detail::is_text_control(code))
            result += code < 0x100 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
        else
            result += text.substr(0, bytes);
        text.remove_prefix(bytes == 0 ? 1 : bytes);
    }
    return result;
}

}  // namespace sheaf
