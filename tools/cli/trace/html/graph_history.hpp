#pragma once

#include "html/graph_edit.hpp"
#include "read/guid_names.hpp"
#include "read/record.hpp"

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>

namespace sheaf::trace {

/// Says what each record of one trace does to the Manager graph.
class GraphHistory {
public:
    /// `names` must have learnt from a record before it is taken.
    GraphHistory(const GuidNames& names, GraphEditSink sink) : names_(names), sink_(std::move(sink)) {}

    /// `tick` is the newest so far, which a late packet's own is not.
    void take(std::uint64_t tick, const Content& content);

private:
    struct Channel {
        NetGuid actor;
        std::set<NetGuid> objects;
    };

    void take_bunch(const Bunch& bunch);
    void take_block(const Bunch& bunch, const Block& block, Channel& channel);
    void take_event(const Event& event);
    void take_object(const Event& event);
    void take_decision(const Event& event);
    void take_local_write(const Event& event);
    /// A trace that resumes describes all that stands, and says nothing of what went meanwhile.
    void forget_descriptions();
    /// Does nothing if the object has moved to another channel.
    void remove_object(std::uint32_t connection, NetGuid guid, const Channel& channel);
    void remove_objects(std::uint32_t connection, const Channel& channel);
    GraphEdit edit_of(GraphLayer layer, std::uint32_t connection, NetGuid guid,
                      GraphEdit::Kind kind = GraphEdit::Kind::update) const;

    const GuidNames& names_;
    GraphEditSink sink_;
    std::uint64_t tick_ = 0;
    std::map<std::uint32_t, std::map<std::uint32_t, Channel>> channels_;  ///< By connection, then number.
    std::map<std::uint32_t, std::map<NetGuid, NetGuid>> actors_;  ///< By connection: the actor that each object is in.
    std::map<NetGuid, std::set<std::uint32_t>> decided_;          ///< The connections with a decision on it.
    std::set<std::string> described_;                             ///< The keys of the side's own objects.
    std::set<std::string> written_;                               ///< The keys in the local layer.
};

}  // namespace sheaf::trace
