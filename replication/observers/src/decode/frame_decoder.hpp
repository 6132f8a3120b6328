#pragma once

#include "decode/authority_mirror.hpp"
#include "decode/sent_bunch_decoder.hpp"
#include "journal/frame.hpp"

#include <sheaf/observers/trace_writer.hpp>

#include <cstdint>
#include <map>
#include <vector>

namespace sheaf::detail {

/// Turns a journal's frames, taken in order, into a trace's records. It runs on any one thread, and reads nothing but
/// the frames and its own mirror.
class FrameDecoder {
public:
    FrameDecoder() = default;
    FrameDecoder(const FrameDecoder&) = delete;
    FrameDecoder& operator=(const FrameDecoder&) = delete;

    [[nodiscard]] const AuthorityMirror& mirror() const { return mirror_; }
    /// Goes on from the place of that mirror.
    void restart(AuthorityMirror mirror);

    /// Only brings the mirror up to date. It reads no packet, so it costs about what recording the frame did.
    void skip(const TraceFrame& frame) { read(frame, nullptr); }
    void write(const TraceFrame& frame, TraceWriter& trace) { read(frame, &trace); }

private:
    void read(const TraceFrame& frame, TraceWriter* trace);
    void read_entry(Entry entry, FrameIn& in, const TraceFrame& frame);

    void read_record(FrameIn& in);
    void read_standing(FrameIn& in, bool has_ended);
    void read_removed_connection(FrameIn& in);

    MirroredObject read_object(FrameIn& in);
    void read_recorded_object(FrameIn& in);
    void read_changed_values(FrameIn& in);
    void read_description(FrameIn& in, const TraceFrame& frame);
    void forget_decisions(NetGuid guid);
    void write_changes();

    void read_decision_text(FrameIn& in);
    void read_decision(FrameIn& in);
    void read_channel(FrameIn& in);
    void read_export(FrameIn& in, Entry entry);
    void read_queued_call(FrameIn& in, bool has_ended);

    void read_piece(FrameIn& in);
    void read_delivery(FrameIn& in);
    void read_reliable_bunch(FrameIn& in, bool has_ended);
    void read_packet(FrameIn& in, bool is_sent);
    void write_bunch(TracedBunch bunch, bool is_sent, std::uint32_t connection, std::uint64_t packet);

    AuthorityMirror mirror_;
    SentBunchDecoder bunches_{mirror_};
    TraceWriter* trace_ = nullptr;  ///< Null while it skips.
    /// The properties that have changed since the last `Entry::committed`.
    std::map<RecordPlace, std::vector<std::uint32_t>> changes_;
};

}  // namespace sheaf::detail
