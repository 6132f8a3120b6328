#pragma once

#include "authority/pipeline.hpp"
#include "journal/frame_writer.hpp"

#include <cstdint>
#include <memory>
#include <vector>

namespace sheaf::detail {

/// Notes calls with their arguments. A call of the server's is noted once, however many packets carry it, and the
/// decoder keeps it for as long as the authority does.
class CallRecorder {
public:
    /// Notes the calls that are queued already.
    CallRecorder(const AuthorityView& view, FrameWriter& frames);

    void record_encoded(const SharedCall& call, const Class& type);
    void record_received(const ClientConnection& client, const PieceView& piece, const CallView* call);
    /// Once a send.
    void forget_finished();

private:
    struct Queued {
        std::weak_ptr<const Call> call;
        std::uint64_t hash = 0;
        std::uint64_t serial = 0;
    };

    void put_named(FrameOut& out, const Class& type, std::size_t rpc, const Blob& arguments);

    const AuthorityView& view_;
    FrameWriter& frames_;
    std::vector<Queued> queued_;
    std::size_t kept_last_time_ = 0;
    std::uint64_t last_serial_ = 0;
};

}  // namespace sheaf::detail
