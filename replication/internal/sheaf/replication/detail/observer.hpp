#pragma once

namespace sheaf {

class Object;

namespace detail {

class PackageMap;
class RecordTable;
struct Rpc;

/// Watches an authority without changing what it does.
class AuthorityObserver {
public:
    virtual void attach(const RecordTable& records, PackageMap& package_map) = 0;
    /// Right after the queued actors got their new versions.
    virtual void note_changes() = 0;
    virtual void note_multicast(const Object& object, const Rpc& rpc, const void* arguments) = 0;

protected:
    ~AuthorityObserver() = default;
};

}  // namespace detail
}  // namespace sheaf
