#pragma once

#include <sheaf/core/base/time.hpp>
#include <sheaf/core/detail/class_key.hpp>
#include <sheaf/core/detail/command.hpp>
#include <sheaf/core/detail/input_step.hpp>
#include <sheaf/core/detail/property.hpp>
#include <sheaf/core/detail/rpc.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/smoothing/distance_rate.hpp>
#include <sheaf/core/world/relevance.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <typeinfo>
#include <vector>

namespace sheaf {

class Engine;
class SubsystemCollection;

namespace detail {

struct ClassInfo;

/// The compile-time facts about a class, from which an engine builds its `Class`.
struct ClassRecipe {
    ClassKey key;
    ClassKey parent;  ///< Nameless for `Object`.
    const std::type_info* cpp_type = nullptr;
    std::size_t size = 0;
    bool has_pure_virtuals = false;
    Object* (*construct)() = nullptr;  ///< Null if the class has no usable default constructor.
    void (*describe)(ClassInfo&) = nullptr;
    SubsystemCollection& (*collection)(Object&) = nullptr;
};

struct DefaultSubobject {
    std::string name;
    ClassKey type;
    void (*assign)(Object& outer, Object& subobject) = nullptr;
};

/// What `ClassBuilder::on_ready` says.
struct ReadyHook {
    const std::type_info* method = nullptr;
    void (*run)(Object&) = nullptr;
    std::vector<bool (*)(const Object&)> conditions{};
};

/// What `ClassBuilder::invariant` says.
struct Invariant {
    std::string name;
    bool (*holds)(const Object&) = nullptr;
};

/// What `ClassBuilder::migrate` says.
struct Migration {
    std::string name;
    const ValueType* type = nullptr;
    void (*run)(Object&, const void* value) = nullptr;
};

enum class Side : std::uint8_t { both, server, client };

/// What `describe` says about a class. It starts as a copy of the parent's.
struct SHEAF_CORE_API ClassInfo {
    Engine* engine = nullptr;  ///< The engine that has loaded the class.
    std::string name;
    bool abstract = false;
    bool replicated = false;
    bool initial_only = false;
    Side side = Side::both;
    VisibilityRule visibility;
    std::optional<ClassKey> within;
    std::optional<Seconds> tick_interval;
    Relevance relevance;
    float priority = 1;
    Seconds update_interval{0};
    std::vector<DistanceRate> distance_rates;
    std::optional<InputStep> input;
    std::optional<ObjectStep> step;
    std::optional<ObjectStep> world_step;
    bool ends_at_view_time = false;
    bool has_interpolated = false;
    bool has_predicted = false;
    bool is_smoothed = false;     ///< The `Smoother` keeps state for its instances.
    bool has_conditions = false;  ///< Some clients may not see one of its properties.
    bool is_saved = false;
    bool is_saved_with_player = false;
    bool survives_travel = false;
    bool has_saved_properties = false;
    bool has_saved_fields = false;

    std::vector<Property> properties;
    std::vector<Property> fields;
    std::vector<Rpc> rpcs;
    std::vector<DefaultSubobject> default_subobjects;
    std::vector<Command> commands;
    std::vector<ReadyHook> ready_hooks;
    std::vector<Migration> migrations;
    std::vector<std::string> former_names;  ///< They are not inherited.
    std::vector<Invariant> invariants;

    /// Whether a save needs a record for each instance.
    bool has_saved_state() const {
        return is_saved || is_saved_with_player || has_saved_properties || has_saved_fields;
    }

    // Adding an inherited member again returns its entry, so that the caller can override it. A name clash throws.
    Property& add(std::string_view member_name, void (*describe)(Property&));
    Rpc& add(Rpc rpc);
    void add(DefaultSubobject subobject);
    Rpc& add(const InputStep& described, Rpc carrier, Rpc guess);
    /// Two in a row, such as a request and its answer. Returns the first.
    Rpc& add_pair(Rpc first, Rpc second);
    Command& add(Command command);
    /// Listing an inherited one again drops its conditions.
    ReadyHook& add(const ReadyHook& hook);
    /// It replaces an inherited one of its name.
    void add(Invariant invariant);

    void set_visibility(const GroupOnly& group);

    /// A property or a field; null if there is neither.
    const Property* find_member(std::string_view member_name) const;
};

}  // namespace detail
}  // namespace sheaf
