#pragma once

#include <sheaf/core/object/object.hpp>
#include <sheaf/observers/trace_writer.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

namespace sheaf::detail {

/// Writes the events `local_write` and `local_write_ended`: where a client's copy differs from what the server sent,
/// because the client has written to it.
class LocalWriteLog {
public:
    explicit LocalWriteLog(TraceWriter& trace) : trace_(trace) {}

    /// Call it before the write. The new value is read at the next `update`.
    void on_writing(const Object& object, std::size_t property);
    void on_received(std::uint64_t tick, const Object& object, std::size_t property);
    /// Call it once gameplay has run, and before received values are applied.
    void update(std::uint64_t tick);

private:
    struct Write {
        AnchorPtr object;
        Value::Record identity;          ///< Kept for the last event, when the object may be gone.
        Value received;                  ///< From before the first write.
        std::optional<Value> written{};  ///< As in the last `local_write`.
        bool is_new = true;
    };

    /// Returns whether the write still stands.
    bool describe(std::uint64_t tick, std::size_t property, Write& write);
    void end(std::uint64_t tick, const Write& write, std::string_view cause);

    TraceWriter& trace_;
    std::map<std::pair<std::uint64_t, std::size_t>, Write> writes_;  ///< By the object's serial and the property.
};

}  // namespace sheaf::detail
