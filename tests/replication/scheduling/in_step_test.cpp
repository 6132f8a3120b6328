#include "authority/channel_table.hpp"
#include "catch.hpp"

#include <deque>

namespace in_step {

using namespace sheaf::detail;

/// One channel whose open is acked, driven as `PacketSender` drives it.
struct OneChannel {
    OneChannel() {
        actor.is_actor = true;
        change();
        slot = table.open(actor, 0, false);
        send();
        settle_oldest(true);
    }

    void change() {
        actor.previous_version = std::exchange(actor.version, ++newest);
        actor.version_for.fill(newest);
    }
    void send() {
        table.take_marked(marked);
        table[slot].is_waiting = false;
        table.note_sent(slot);
        table.end_packet(in_flight.emplace_back());
        end_send();
    }
    void end_send() {
        table.in_step.changes.clear();
        table.in_step.last_sent = newest;
        table.advance_to(in_flight.empty() ? nullptr : &in_flight.front());
    }
    void change_and_send() {
        change();
        table.mark_changed(slot, 0);
        send();
    }
    void settle_oldest(bool acked) {
        table.settle(in_flight.front(), acked);
        in_flight.pop_front();
        end_send();
    }

    ActorRecord actor;
    ChannelTable table{0};
    Slot slot = 0;
    Version newest = 1;
    std::vector<Slot> marked;
    std::deque<SentPacket> in_flight;
};

TEST_CASE_METHOD(OneChannel, "A channel in step follows its connection's baseline, and is not touched by acks") {
    const Version opened = newest;
    change_and_send();
    change_and_send();
    REQUIRE(table.in_step.contains(slot));
    CHECK(table.baseline(slot) == opened);
    settle_oldest(true);
    CHECK(table.baseline(slot) == opened + 1);
    CHECK(table[slot].acked == opened);
}

TEST_CASE_METHOD(OneChannel, "A loss takes a channel out of step, with the baseline from before that packet") {
    change_and_send();
    const Version delivered = newest;
    change_and_send();
    settle_oldest(true);
    settle_oldest(false);
    CHECK_FALSE(table.in_step.contains(slot));
    CHECK(table.baseline(slot) == delivered);
    CHECK(table.has_pending());
}

TEST_CASE_METHOD(OneChannel, "A change that was put off keeps its channel out of step until it is acked") {
    const Version opened = newest;
    change();
    table.mark_changed(slot, 0);
    SECTION("for the budget") {
        table.add_waiting(slot);
    }
    SECTION("while the player is away") {
        table.put_off_changes();
    }
    SECTION("behind a pinned bunch") {
        table.extras(slot);
        table[slot].has_extra_work = false;
    }
    end_send();

    change_and_send();
    change_and_send();
    CHECK(table.baseline(slot) == opened);
    settle_oldest(true);
    settle_oldest(true);
    change_and_send();
    CHECK(table.in_step.contains(slot));
}

}  // namespace in_step
