#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/subsystem/subsystem_collection.hpp>

#include <array>
#include <type_traits>
#include <vector>

namespace sheaf {
namespace detail {

class SHEAF_CORE_API SheafCollectionOwner {
public:
    SubsystemCollection& collection() { return sheaf_collection_; }
    const SubsystemCollection& collection() const { return sheaf_collection_; }

protected:
    explicit SheafCollectionOwner(const ClassKey& family) : sheaf_collection_(family) {}
    ~SheafCollectionOwner() = default;

    const Class& class_in_engine(const ClassKey& key) const;

private:
    SubsystemCollection sheaf_collection_;
};

}  // namespace detail

/// Inherit this, in addition to an object class, to give that class a collection of the subsystems derived from
/// `Family`. They are created when the owner starts and destroyed when it ends.
template <class Family>
class CollectionOwner : public detail::SheafCollectionOwner {
public:
    /// The initialised subsystem that is a `T`, or null. An exact match comes before a derived one.
    template <class T>
    T* subsystem() const {
        return static_cast<T*>(collection().find(sheaf_member_key<T>()));
    }

    /// The initialised subsystems that are a `T`, in tick order.
    template <class T = Family>
    std::vector<T*> subsystems() const {
        static_cast<void>(sheaf_member_key<T>());
        std::vector<T*> matches;
        for (Subsystem* each : collection().all()) {
            if (T* match = cast<T>(each)) matches.push_back(match);
        }
        return matches;
    }

    /// See `SubsystemCollection::add`.
    template <class T>
    T* add_subsystem() {
        return static_cast<T*>(collection().add(class_in_engine(sheaf_member_key<T>())));
    }

    /// See `SubsystemCollection::remove`.
    template <class T>
    bool remove_subsystem() {
        return collection().remove(class_in_engine(sheaf_member_key<T>()));
    }

    /// Initialises the collection with these classes alone, in this order.
    template <class... Classes>
    void init_subsystems() {
        collection().init(
            std::array<const Class*, sizeof...(Classes)>{&class_in_engine(sheaf_member_key<Classes>())...});
    }

protected:
    CollectionOwner() : SheafCollectionOwner(detail::key_of<Family>()) {
        static_assert(std::is_base_of_v<Subsystem, Family>, "a collection's family derives from Subsystem");
    }
    ~CollectionOwner() = default;

private:
    template <class T>
    static constexpr const detail::ClassKey& sheaf_member_key() {
        static_assert(std::is_base_of_v<Family, T>, "this subsystem is not of this owner's family");
        return detail::key_of<T>();
    }
};

}  // namespace sheaf
