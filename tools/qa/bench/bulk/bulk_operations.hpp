#pragma once

#include <sheaf/testing.hpp>

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

namespace sheaf::bench {

/// Something that a game does to many objects or elements at once. Its cost must grow in step with their number.
struct BulkOperation {
    using Action = std::function<void()>;

    std::string_view name;
    /// Sets the scene in a match that has one client, and returns the operation.
    Action (*prepare)(testing::Match& match, std::size_t count);
};

std::span<const BulkOperation> bulk_operations();

/// One operation in a match of its own, from its first step on the server until the clients have it all.
class BulkRun {
public:
    BulkRun(const BulkOperation& operation, std::size_t count);

    void run();
    /// All that both sides have counted so far, and the times that an array element was moved on a client.
    std::uint64_t work() const;
    const testing::Match& match() const { return match_; }

private:
    testing::Match match_;
    BulkOperation::Action action_;
};

}  // namespace sheaf::bench
