#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/object/class_name.hpp>
#include <sheaf/core/object/object.hpp>

#include <string>

namespace sheaf {

namespace detail {
struct ActionAccess;
}

/// One step of a feature. Derive from it and list `field`s; an `[[action]]` table names the class and sets them.
///
/// Each activation makes a new instance on each side, within the game instance, so its timers and subscriptions end
/// with the feature. A `server_only` or `client_only` action is skipped on the other side.
class SHEAF_CORE_API FeatureAction : public Object {
    SHEAF_CLASS(FeatureAction, Object);

public:
    const std::string& feature_name() const { return sheaf_feature_name_; }

protected:
    /// Validates the fields when the file is read. There may be no game instance at that time.
    virtual Result<void> check() const { return {}; }
    /// An error or an exception rolls the whole activation back; this action then gets no `on_deactivate`.
    virtual Result<void> on_activate() = 0;
    /// Actions are deactivated in reverse order.
    virtual void on_deactivate() {}

private:
    friend struct detail::ActionAccess;

    std::string sheaf_feature_name_;
};

}  // namespace sheaf
