#include <sheaf/core/base/log.hpp>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <memory>
#include <utility>

namespace sheaf {
namespace {

spdlog::level::level_enum spdlog_level(LogLevel level) {
    switch (level) {
        case LogLevel::debug: return spdlog::level::debug;
        case LogLevel::info: return spdlog::level::info;
        case LogLevel::warning: return spdlog::level::warn;
        case LogLevel::error: break;
    }
    return spdlog::level::err;
}

LogSink standard_error_sink(const std::string& name) {
    // Not registered with spdlog, whose registry is global and wants unique names.
    auto logger = std::make_shared<spdlog::logger>(name, std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
    logger->set_pattern("%H:%M:%S.%e %n %^%l%$: %v");
    return [logger](LogLevel level, std::string_view message) { logger->log(spdlog_level(level), message); };
}

}  // namespace

Log::Log(const std::string& name, LogSink sink) : sink_(sink ? std::move(sink) : standard_error_sink(name)) {}

void Log::write(LogLevel level, std::string_view message) const {
    sink_(level, printable(message));
}

std::string printable(std::string_view text) {
    std::string result;
    const auto byte_at = [&](std::size_t index) {
        return index < text.size() ? static_cast<unsigned char>(text[index]) : 0U;
    };
    for (std::size_t i = 0; i < text.size(); ++i) {
        // U+0080 to U+009F steer terminals too.
        const bool is_c1_control = byte_at(i) == 0xc2 && byte_at(i + 1) >= 0x80 && byte_at(i + 1) <= 0x9f;
        if (is_c1_control) ++i;
        if (is_c1_control || byte_at(i) < 0x20 || byte_at(i) == 0x7f)
            result += fmt::format("\\x{:02x}", byte_at(i));
        else
            result += text[i];
    }
    return result;
}

}  // namespace sheaf
