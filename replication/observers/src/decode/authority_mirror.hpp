#pragma once

#include "decode/mirrored_object.hpp"
#include "trace/decision.hpp"
#include "trace/object_description.hpp"

#include <sheaf/observers/trace_writer.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// What a journal's entries have said of an authority so far. It is enough to read the next packet, and to describe the
/// match to a trace that begins here. A copy shares only what never changes, so each thread can have its own.
struct AuthorityMirror {
    struct Actor {
        MirroredObject self;
        std::map<std::uint32_t, MirroredObject> subobjects{};  ///< By number.
        bool is_destroyed = false;
    };
    /// As in `Entry::decision_text`.
    struct DecisionText {
        std::string about;
        std::string property;
        std::string state;
        std::uint64_t variant = 0;
        bool clears = false;
        Value::Record details;
    };
    struct Decision {
        std::shared_ptr<const DecisionText> text;
        std::optional<float> distance;
    };
    struct SentExport {
        NetGuid outer;
        std::string name;
        bool is_acked = false;
    };
    struct Client {
        std::vector<Decision> relevance;  ///< By `ActorId`, since every actor has one.
        std::map<DecisionSubject, Decision> decisions;
        std::map<NetGuid, SentExport> exports;
    };
    /// A record that each description repeats.
    struct Standing {
        std::uint32_t connection = 0;
        std::string key;
        std::string type;
        std::string fields;
    };
    /// A call that may yet be sent.
    struct QueuedCall {
        std::vector<NetGuid> references;
        std::string class_name;
        std::string name;
        bool is_reliable = false;
        std::string arguments;
    };

    /// Null if there is none.
    [[nodiscard]] const MirroredObject* find(const RecordPlace& place) const;

    /// Writes all that stands: connections, exports, objects and decisions.
    void describe(TraceWriter& trace, std::uint64_t at_tick) const;
    void write_object(TraceSink& trace, std::uint64_t at_tick, const ObjectDescription& object, ObjectNews news) const;
    static void write_decision(TraceWriter& trace, std::uint64_t at_tick, std::uint32_t connection, NetGuid guid,
                               const Decision& decision);
    static void write_export(TraceSink& trace, std::uint64_t at_tick, std::uint32_t connection, NetGuid guid,
                             const SentExport& entry);

    std::uint64_t tick = 0;
    std::vector<Standing> standing;  ///< Oldest first.
    std::vector<std::shared_ptr<const TracedClass>> classes;
    std::vector<Actor> actors;                                            ///< By `ActorId`.
    std::vector<std::uint32_t> channel_actors;                            ///< By `ChannelId`.
    std::map<std::uint64_t, SharedDescription> objects;                   ///< By serial.
    std::map<std::uint32_t, Client> clients;                              ///< By connection id.
    std::map<std::pair<std::uint64_t, std::uint64_t>, QueuedCall> calls;  ///< By `hash_of_call`, then oldest first.
    std::shared_ptr<const DecisionText> decision_text;
};

}  // namespace sheaf::detail
