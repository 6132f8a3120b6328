#pragma once

#include "authority/link.hpp"
#include "authority/record_table.hpp"
#include "report/decision_log.hpp"
#include "report/object_log.hpp"

#include <map>

namespace sheaf::detail {

/// Looks the authority over on every tick, and writes what has changed among its connections, objects, values and
/// decisions. It exists only while a trace runs, so a new one describes everything.
class TraceSurvey {
public:
    /// `is_late` says that the match has begun.
    TraceSurvey(const Engine& engine, TraceSink& sink, const PackageMap& package_map, RecordTable& records,
                const Links& links, bool is_late)
        : sink_(sink),
          package_map_(package_map),
          records_(records),
          links_(links),
          objects_(engine, sink),
          is_late_(is_late) {}

    void link_joined(const Link& link, std::uint64_t tick);
    void link_left(const Link& link, std::uint64_t tick);
    /// Describes what a trace that begins in mid-match has missed of the links.
    void catch_up(std::uint64_t tick);
    void after_commit(std::uint64_t tick);
    void after_send();

private:
    void describe_exports(const Link& link, std::uint64_t tick);
    void describe_changes(const ActorRecord& actor, std::uint64_t tick);

    TraceSink& sink_;
    const PackageMap& package_map_;
    RecordTable& records_;
    const Links& links_;
    ObjectLog objects_;
    bool is_late_;
    std::map<LinkIndex, DecisionLog> decisions_;
    std::map<NetGuid, Version> described_versions_;
};

}  // namespace sheaf::detail
