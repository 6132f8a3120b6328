#include "authority/encode/ready_bunch.hpp"

#include "wire/content_writer.hpp"

#include <array>

namespace sheaf::detail {
namespace {

class BareClose {
public:
    explicit BareClose(CloseReason reason) {
        write_bunch_form(whole_, BunchForm::general);
        write_bunch_header(whole_, {.close = reason});
        whole_.write_bool(false);
        ContentWriter(whole_, repeat_, {}).finish();
        write_bunch_form(repeat_, BunchForm::repeat);
        bunch = {whole_.view(), repeat_.view(), key_of_close(reason), key_of_close(reason)};
    }

    ReadyBunch bunch;

private:
    BitWriter whole_;
    BitWriter repeat_;
};

}  // namespace

const ReadyBunch& bare_close(CloseReason reason) {
    static const std::array closes{BareClose(CloseReason::destroyed), BareClose(CloseReason::irrelevant),
                                   BareClose(CloseReason::travel)};
    return closes.at(static_cast<std::size_t>(reason) - 1).bunch;
}

}  // namespace sheaf::detail
