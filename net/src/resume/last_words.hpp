#pragma once

#include "resume/resume_note.hpp"

#include <sodium.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// Takes the same time wherever the secrets differ.
[[nodiscard]] inline bool is_same_ticket(const ResumeTicket& a, const ResumeTicket& b) {
    return a.peer == b.peer && sodium_memcmp(a.secret.data(), b.secret.data(), a.secret.size()) == 0;
}

/// The goodbyes of the peers that were disconnected lately, for one that returns without having heard its own.
class LastWords {
public:
    static constexpr std::size_t most_kept = 1024;
    static constexpr std::size_t most_bytes_each = 4096;

    void keep(const ResumeTicket& ticket, const std::vector<std::uint8_t>& message, NetTime until) {
        if (message.size() > most_bytes_each) return;
        if (kept_.size() == most_kept) kept_.pop_front();
        kept_.push_back({ticket, message, until});
    }

    [[nodiscard]] const std::vector<std::uint8_t>* find(const ResumeTicket& ticket) const {
        const auto found =
            std::ranges::find_if(kept_, [&](const Entry& each) { return is_same_ticket(each.ticket, ticket); });
        return found != kept_.end() ? &found->message : nullptr;
    }

    void forget_expired(NetTime now) {
        while (!kept_.empty() && kept_.front().until <= now) kept_.pop_front();
    }

private:
    struct Entry {
        ResumeTicket ticket;
        std::vector<std::uint8_t> message;
        NetTime until;
    };

    std::deque<Entry> kept_;
};

}  // namespace sheaf::detail
