#include "why/inquiry.hpp"

#include "read/trace_reader.hpp"
#include "why/client_call_tracker.hpp"
#include "why/name_lookup.hpp"
#include "why/reasons.hpp"
#include "why/spawn_tracker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

namespace sheaf::trace {
namespace {

constexpr ReadOptions why_reading{.keeps_json = false, .one_match = true};

using TakeRecord = std::function<void(const Content&)>;

std::uint64_t tick_of_record(const Content& content) {
    if (const auto* bunch = std::get_if<Bunch>(&content)) return bunch->tick;
    const auto* event = std::get_if<Event>(&content);
    return event != nullptr ? event->tick : 0;
}

std::uint32_t connection_of_record(const Content& content) {
    if (const auto* bunch = std::get_if<Bunch>(&content)) return bunch->connection;
    const auto* event = std::get_if<Event>(&content);
    return event != nullptr ? event->connection : 0;
}

/// What a client sends has the newest tick that it has heard, which is earlier than the tick at which it made the call.
void date_after_calls(Content& content, std::uint64_t& last_call) {
    if (auto* bunch = std::get_if<Bunch>(&content); bunch != nullptr && bunch->sent)
        bunch->tick = std::max(bunch->tick, last_call);
    auto* event = std::get_if<Event>(&content);
    if (event != nullptr && event->name == "rpc_made") last_call = event->tick;
    if (event != nullptr && event->is_delivery_status()) event->tick = std::max(event->tick, last_call);
}

Explanation blank_explanation(const Question& question) {
    return {.path = question.object->path,
            .guid = question.object->guid,
            .class_name = question.object->class_name,
            .property = question.property,
            .rpc = question.rpc != nullptr ? question.rpc->name : "",
            .client = question.client,
            .connection = question.connection};
}

/// One question, from the names in it to its answer.
class Inquiry {
public:
    Inquiry(const WhyQuery& query, Terminal& terminal, ExitCode& code)
        : query_(query), terminal_(terminal), code_(code) {}

    Result<Explanation> run(std::span<const TraceSource> traces) {
        if (const Result<> sorted = sort_traces(traces); !sorted) return Error{sorted.error()};
        read_first(*server_, [&](const Content& content) {
            if (is_in_time(content)) index_.learn_from_server(content);
            if (query_.last_tick != UINT64_MAX) whole_.learn_from_server(content);
        });
        index_.finish_server();
        whole_.finish_server();
        if (index_.began_at() > query_.last_tick)
            return Error{
                fmt::format("the trace begins at tick {}, after tick {}", index_.began_at(), query_.last_tick)};

        const Result<TracedPlayer> player = find_player(index_, query_.client);
        if (!player) return explain_too_early(player.error());
        std::erase_if(clients_, [&](const auto& each) { return each.first != player->primary; });
        for (const auto& [name, trace] : clients_) {
            read_first(*trace, [&](const Content& content) {
                if (is_in_time(content) && connection_of_record(content) == player->connection)
                    index_.learn_from_client(content);
            });
        }
        if (index_.has_stand_ins(query_.subject)) return explain_spawns(*player);
        const Result<Question> question = find_subject(index_, query_.subject, *player);
        if (!question) return explain_too_early(question.error());

        Explanation found = question->rpc != nullptr ? explain_call(*question) : explain_value(*question);
        if (player->primary != player->name) {
            found.verdict.notes.push_back(fmt::format(
                "{} plays on {}'s client, and its players share all copies and calls.", player->name, player->primary));
        }
        return found;
    }

private:
    [[nodiscard]] bool is_in_time(const Content& content) const { return tick_of_record(content) <= query_.last_tick; }

    Result<> sort_traces(std::span<const TraceSource> traces) {
        for (const TraceSource& trace : traces) {
            Terminal mute = Terminal::muted();
            TraceReader reader(trace, mute, why_reading);
            const std::optional<Record> first = reader.next();
            const auto* header = first ? std::get_if<Header>(&first->content) : nullptr;
            if (!first) {
                read_first(trace, [](const Content& /*content*/) {});
            } else if (header != nullptr && header->role == "proxy") {
                clients_.emplace_back(header->client, &trace);
            } else if (std::exchange(server_, &trace) != nullptr) {
                return Error{reader.name() + " is a second server's trace"};
            }
        }
        if (server_ == nullptr) return Error{"why needs the server's trace, which holds the decisions"};
        return {};
    }

    /// Reports what is wrong with the trace.
    void read_first(const TraceSource& trace, const TakeRecord& take) {
        TraceReader reader(trace, terminal_, why_reading);
        while (const std::optional<Record> record = reader.next()) take(record->content);
        code_ = std::max(code_, reader.finish());
    }

    void read_server(const TakeRecord& take) const {
        Terminal mute = Terminal::muted();
        TraceReader reader(*server_, mute, why_reading);
        while (const std::optional<Record> record = reader.next()) {
            if (is_in_time(record->content)) take(record->content);
        }
    }

    /// A player who has joined twice has two traces under one name.
    void read_client(std::uint32_t connection, const TakeRecord& take) const {
        for (const auto& [name, trace] : clients_) {
            Terminal mute = Terminal::muted();
            TraceReader reader(*trace, mute, why_reading);
            std::uint64_t last_call = 0;
            while (std::optional<Record> record = reader.next()) {
                date_after_calls(record->content, last_call);
                if (is_in_time(record->content) && connection_of_record(record->content) == connection)
                    take(record->content);
            }
        }
    }

    /// For a question whose names are unknown at its tick. They may come later.
    [[nodiscard]] Result<Explanation> explain_too_early(const std::string& error) const {
        const Result<TracedPlayer> present = find_player(index_, query_.client);
        const Result<TracedPlayer> player = present ? present : find_player(whole_, query_.client);
        if (!player) return Error{error};
        Result<Question> question = find_subject(index_, query_.subject, *player);
        if (!question) question = find_subject(whole_, query_.subject, *player);
        if (!question) return Error{present ? error : question.error()};

        Explanation found = blank_explanation(*question);
        if (present) {
            found.verdict = {false, "not_created",
                             fmt::format("It does not exist yet at tick {}: the server creates it at tick {}.",
                                         query_.last_tick, question->object->first_tick)};
        } else {
            found.verdict = {false, "not_joined",
                             fmt::format("{0} has nothing yet at tick {1}, because {0} joins only at tick {2}.",
                                         player->name, query_.last_tick, player->joined_at)};
        }
        return found;
    }

    [[nodiscard]] Explanation explain_spawns(const TracedPlayer& player) const {
        SpawnTracker spawns(query_.subject, player.name, index_);
        read_client(player.connection, [&](const Content& content) { spawns.read(content); });
        Explanation found{.class_name = query_.subject, .client = player.name, .connection = player.connection};
        found.verdict = spawns.finish(found.timeline);
        return found;
    }

    [[nodiscard]] Explanation explain_value(const Question& question) const {
        ClientEvidence evidence;
        read_client(question.connection, [&](const Content& content) { evidence.read(content, question, index_); });
        DeliveryTracker tracker(question, index_, evidence);
        read_server([&](const Content& content) { tracker.read(content); });

        Explanation found = blank_explanation(question);
        found.timeline = tracker.timeline();
        found.timeline.merge(evidence.timeline);
        found.verdict = tracker.verdict();
        return found;
    }

    [[nodiscard]] Explanation explain_call(const Question& question) const {
        const ClientEvidence no_evidence;
        DeliveryTracker target(question, index_, no_evidence);
        Explanation found = blank_explanation(question);
        const auto follow = [&](auto&& calls) {
            read_client(question.connection, [&](const Content& content) { calls.read_client(content); });
            read_server([&](const Content& content) {
                target.read(content);
                calls.read_server(content);
            });
            calls.conclude_all();
            found.timeline = target.timeline();
            found.timeline.drop_routine();
            found.verdict = calls.tell(found.timeline);
        };
        if (question.rpc->kind == "server")
            follow(ClientCallTracker(question, index_, target));
        else
            follow(ServerCallTracker(question, *question.rpc, target));

        if (!question.object->reason.empty()) {
            found.verdict = {false, "not_replicated",
                             fmt::format("No call on it is ever sent, because {}.",
                                         local_reason(*question.object, question.client))};
        }
        target.presence().add_notes(found.verdict.notes);
        if (const auto since = target.presence().off_since())
            found.verdict.text += fmt::format(" The trace knows nothing after tick {}.", *since);
        return found;
    }

    const WhyQuery& query_;
    Terminal& terminal_;
    ExitCode& code_;
    const TraceSource* server_ = nullptr;
    std::vector<std::pair<std::string, const TraceSource*>> clients_;  ///< With their players' names.
    MatchIndex index_;                                                 ///< As of the question's tick.
    MatchIndex whole_;  ///< As of the end of the trace. It stays empty if the question names no tick.
};

}  // namespace

Result<Explanation> explain(std::span<const TraceSource> traces, const WhyQuery& query, Terminal& terminal,
                            ExitCode& code) {
    return Inquiry(query, terminal, code).run(traces);
}

}  // namespace sheaf::trace
