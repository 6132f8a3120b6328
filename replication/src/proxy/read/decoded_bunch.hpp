#pragma once

#include "values/referrer_index.hpp"
#include "wire/bunch_codec.hpp"
#include "wire/content.hpp"
#include "wire/guid_codec.hpp"

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/object/object.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace sheaf::detail {

/// What the GUIDs in a packet stand for. A client learns that from exports, and a server's trace knows it already.
class GuidLookup {
public:
    virtual Result<> add_export(const Export& entry) = 0;
    /// The name under which a static object was exported, or null.
    virtual const Export* find_export(NetGuid guid) const = 0;
    /// Null unless the object is here.
    virtual Object* find(NetGuid guid) const = 0;

    /// Its path, or else its number, for an error.
    std::string describe(NetGuid guid) const {
        std::string path;
        const Export* entry = find_export(guid);
        for (std::size_t depth = 0; entry != nullptr && depth < max_export_depth; ++depth) {
            path.insert(0, path.empty() ? entry->name : entry->name + "/");
            entry = find_export(entry->outer);
        }
        return path.empty() ? "GUID " + std::to_string(guid.value) : path;
    }

protected:
    ~GuidLookup() = default;
};

/// What the reader must know of a bunch's channel, since fields have no lengths and are read by their classes.
struct ChannelContext {
    NetGuid actor;
    const ClassLayout* actor_layout = nullptr;  ///< Null if the channel is not open.
    /// The actor or one of its subobjects, else null.
    FunctionRef<const ObjectCopy*(NetGuid)> find;
    /// The subobject with that `BlockHeader::number`, else null.
    FunctionRef<const ObjectCopy*(std::uint64_t)> find_numbered;
};

/// One bunch, or one fragment, as it lies in a packet.
struct BunchFrame {
    ChannelId channel = 0;
    BunchForm form = BunchForm::general;
    std::optional<Fragment> fragment{};
    std::optional<JointTag> joint{};  ///< Of a fragment.
    BitView bits{};                   ///< All of it, once its body has been read.
    std::size_t channel_bits = 0;     ///< The channel's id comes first.
    std::size_t header_bits = 0;      ///< Then the form, and a fragment's header.
};

/// The body of a bunch.
struct DecodedBunch {
    struct ExportChain {
        NetGuid guid;
        std::size_t exports_end = 0;  ///< It ends before this index in `exports`.
        std::size_t bits = 0;
    };
    struct DecodedCall {
        Call call;
        std::optional<std::uint64_t> sequence;  ///< Only a reliable call has one.
        std::size_t bits = 0;
    };

    BunchHeader header;
    std::size_t header_bits = 0;
    std::vector<Export> exports;
    std::vector<ExportChain> export_chains;
    Content content;
    std::vector<DecodedCall> calls;

    /// A default subobject's name. If its GUID is dynamic, the name is in each bunch that needs it.
    const Export* find_name(NetGuid guid, const GuidLookup& guids) const {
        for (; indexed_exports_ < exports.size(); ++indexed_exports_)
            export_index_.try_emplace(exports[indexed_exports_].guid, indexed_exports_);
        const auto found = export_index_.find(guid);
        return found != export_index_.end() ? &exports[found->second] : guids.find_export(guid);
    }

    /// Whether it says nothing but that its channel closes.
    bool is_bare_close() const {
        return header.close != CloseReason::none && header == BunchHeader{.close = header.close} &&
               export_chains.empty() && content.blocks.size() == 1 && content.fields.empty();
    }

    void clear() {
        header = {};
        header_bits = 0;
        exports.clear();
        export_chains.clear();
        content.clear();
        calls.clear();
        export_index_.clear();
        indexed_exports_ = 0;
    }

private:
    // It is built when a name is first asked for.
    mutable std::map<NetGuid, std::size_t> export_index_;
    mutable std::size_t indexed_exports_ = 0;
};

/// What an observer is shown of a bunch or a fragment.
struct BunchView {
    const BunchFrame& frame;
    const ChannelContext& channel;
    const DecodedBunch* body = nullptr;  ///< Null for a fragment that completes no bunch.
    BitView joined{};                    ///< All the fragments of the bunch that it completes.
    bool is_superseded = false;
};

}  // namespace sheaf::detail
