#include "trace/zstd_file_sink.hpp"

#include <spdlog/details/file_helper.h>
#include <spdlog/details/null_mutex.h>
#include <spdlog/sinks/base_sink.h>
#include <zstd.h>

#include <memory>
#include <new>
#include <string_view>

namespace sheaf::detail {
namespace {

class ZstdFileSink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
public:
    explicit ZstdFileSink(const std::string& file) {
        if (!context_) throw std::bad_alloc();
        file_.open(file, /*truncate=*/true);
    }
    ZstdFileSink(const ZstdFileSink&) = delete;
    ZstdFileSink& operator=(const ZstdFileSink&) = delete;
    ~ZstdFileSink() override {
        // After a gap, the frame's end would turn a file that is cut short into one that is damaged.
        if (!is_intact_) return;
        try {
            compress({}, ZSTD_e_end);
        } catch (const spdlog::spdlog_ex&) {  // NOLINT(bugprone-empty-catch): every record was flushed before
        }
    }

protected:
    void sink_it_(const spdlog::details::log_msg& message) override {
        compress({message.payload.data(), message.payload.size()}, ZSTD_e_continue);
        compress("\n", ZSTD_e_continue);
    }
    void flush_() override {
        compress({}, ZSTD_e_flush);
        is_intact_ = false;
        file_.flush();
        is_intact_ = true;
    }

private:
    void compress(std::string_view text, ZSTD_EndDirective directive) {
        is_intact_ = false;
        ZSTD_inBuffer in{text.data(), text.size(), 0};
        for (bool has_more = true; has_more;) {
            buffer_.resize(ZSTD_CStreamOutSize());
            ZSTD_outBuffer out{buffer_.data(), buffer_.size(), 0};
            const std::size_t left = ZSTD_compressStream2(context_.get(), &out, &in, directive);
            if (ZSTD_isError(left) != 0) spdlog::throw_spdlog_ex(ZSTD_getErrorName(left));
            buffer_.resize(out.pos);
            file_.write(buffer_);
            has_more = directive == ZSTD_e_continue ? in.pos < in.size : left > 0;
        }
        is_intact_ = true;
    }

    std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
    spdlog::details::file_helper file_;
    spdlog::memory_buf_t buffer_;
    bool is_intact_ = true;  ///< Stays false if a write throws.
};

}  // namespace

spdlog::sink_ptr open_zstd_file_sink(const std::string& file) {
    return std::make_shared<ZstdFileSink>(file);
}

}  // namespace sheaf::detail
