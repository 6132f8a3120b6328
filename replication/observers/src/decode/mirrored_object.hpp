#pragma once

#include "journal/frame.hpp"
#include "journal/traced_class.hpp"
#include "wire/field_codec.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace sheaf::detail {

/// The decoder's copy of one object's committed values.
class MirroredObject {
public:
    MirroredObject() = default;
    /// `type` is null for a destroyed actor whose class may have gone.
    MirroredObject(NetGuid guid, std::shared_ptr<const TracedClass> type);

    [[nodiscard]] NetGuid guid() const { return guid_; }
    [[nodiscard]] const TracedClass* type() const { return type_.get(); }

    /// Reads the fields of an entry, and appends their indices to `changed` unless that is null.
    void read_fields(FrameIn& in, std::vector<std::uint32_t>* changed = nullptr);

    /// As in a `change` or an `object`, where a container is only its size.
    [[nodiscard]] Value::Field committed(std::size_t index) const;
    [[nodiscard]] Value::Record all_committed() const;
    /// As in a bunch. A bunch is made of committed values, so the tapes here are those of its bits.
    [[nodiscard]] Value::Field sent(const Field& field) const;

private:
    struct Tapes {
        std::string whole;
        std::map<std::uint64_t, std::string> elements;  ///< Of a container, by id.
    };

    static void read_edit(FrameIn& in, Tapes& tapes);

    NetGuid guid_;
    std::shared_ptr<const TracedClass> type_;
    std::vector<Lane> lanes_;
    std::vector<Tapes> tapes_;
};

}  // namespace sheaf::detail
