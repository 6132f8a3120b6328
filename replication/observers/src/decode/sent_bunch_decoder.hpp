#pragma once

#include "decode/authority_mirror.hpp"
#include "proxy/read/bunch_reader.hpp"
#include "trace/bunch_description.hpp"

#include <cstdint>
#include <map>
#include <utility>

namespace sheaf::detail {

/// Describes the bunches that an authority has sent, by reading its packets as a client would, with the mirror in place
/// of the client's objects.
class SentBunchDecoder final : private BunchReader, private BunchVocabulary {
public:
    struct ReliableBunch {
        std::uint32_t actor = 0;  ///< An `ActorId`.
        bool is_bare_close = false;
        std::map<NetGuid, MirroredObject> retained{};
        BitView bits{};
    };

    explicit SentBunchDecoder(const AuthorityMirror& mirror) : mirror_(mirror) {}

    /// Keeps a description for when its fragments are sent. Its values may have changed by then.
    void add_reliable(std::uint32_t connection, std::uint64_t id, const ReliableBunch& bunch);
    void forget_reliable(std::uint32_t connection, std::uint64_t id) { reliable_.erase({connection, id}); }
    void forget_connection(std::uint32_t connection);
    void forget_all() { reliable_.clear(); }

    void decode(std::uint32_t connection, BitView payload, FunctionRef<void(TracedBunch)> visit);
    /// It is much quicker than `decode`.
    std::size_t count_bunches(BitView payload);

private:
    struct Described {
        BodyDescription body;
        BitString bits;  ///< Until a record has listed them.
    };

    /// Visits each frame, once its body has been read unless it is a fragment. It stops at one that cannot be read.
    void read_packet(BitView payload, FunctionRef<void(bool is_read)> visit);
    Head choose_actor(std::uint32_t actor);
    TracedBunch describe_fragment(std::uint32_t connection, const Fragment& fragment);
    [[nodiscard]] const MirroredObject* object_of(const Block& block) const;
    [[nodiscard]] bool identify(Block& block) const;

    bool take_export(const Export& /*entry*/) override { return true; }
    bool identify_spawned(const Spawn& /*spawn*/, Block& actor) override { return identify(actor); }
    bool identify_new(Block& block, const Content& /*earlier*/) override { return identify(block); }
    bool identify_numbered(Block& block) override;

    [[nodiscard]] std::string class_name(const Block& block) const override;
    [[nodiscard]] Value::Field describe(const Block& block, const Field& field) const override;
    [[nodiscard]] NamedCall describe(const Call& call, const Content& content) const override;

    const AuthorityMirror& mirror_;
    std::map<std::pair<std::uint32_t, std::uint64_t>, Described> reliable_;  ///< By connection and id.

    // Of the bunch that is being read.
    const AuthorityMirror::Actor* actor_ = nullptr;
    const ReliableBunch* reliable_bunch_ = nullptr;
};

}  // namespace sheaf::detail
