#include "catch.hpp"

#include <sheaf/core/detail/property_traits.hpp>
#include <sheaf/serialize.hpp>

#include <cereal/types/array.hpp>
#include <cereal/types/bitset.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/complex.hpp>
#include <cereal/types/deque.hpp>
#include <cereal/types/forward_list.hpp>
#include <cereal/types/list.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/queue.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/stack.hpp>
#include <cereal/types/tuple.hpp>
#include <cereal/types/unordered_map.hpp>
#include <cereal/types/valarray.hpp>
#include <cereal/types/variant.hpp>

namespace core_tests::signatures {

template <class T>
std::string signature() {
    // Only the writing half, since reading takes long to compile.
    const sheaf::detail::ValueType type{
        [](sheaf::detail::ValueWriter& out, const void* value) { write_value(out, *static_cast<const T*>(value)); },
        nullptr,
        [](sheaf::detail::FunctionRef<void(void*)> use) {
            T value{};
            use(&value);
        }};
    return signature_of(type);
}

template <class T>
struct Holder {
    T held{};

    template <class Archive>
    void serialize(Archive& archive, std::uint32_t /*version*/) {
        archive(held);
    }
};

template <class T>
struct Derived : Holder<std::set<T>> {
    template <class Archive>
    void serialize(Archive& archive, std::uint32_t /*version*/) {
        archive(cereal::base_class<Holder<std::set<T>>>(this));
    }
};

/// A list of the game's own making.
template <class T>
struct Pile {
    std::vector<T> items;

    template <class Archive>
    void save(Archive& archive) const {
        archive(cereal::make_size_tag(items.size()));
        for (const T& item : items) archive(item);
    }
    template <class Archive>
    void load(Archive& archive) {
        cereal::size_type count = 0;
        archive(cereal::make_size_tag(count));
        items.resize(count);
        for (T& item : items) archive(item);
    }
};

template <class T>
struct Minimal {
    template <class Archive>
    T save_minimal(const Archive& /*archive*/) const {
        return {};
    }
    template <class Archive>
    void load_minimal(const Archive& /*archive*/, const T& /*value*/) {}
};

template <class T>
struct Constructed {
    explicit Constructed(T first) : value(first) {}
    T value;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(value);
    }
    template <class Archive>
    static void load_and_construct(Archive& archive, cereal::construct<Constructed>& construct) {
        T first{};
        archive(first);
        construct(first);
    }
};

template <class T>
struct Tree {
    std::vector<Tree> children;
    std::map<int, std::variant<std::unique_ptr<Tree>, T>> branches;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(children, branches);
    }
};

template <class T>
using Deep = std::vector<std::vector<std::vector<T>>>;

template <class T>
std::vector<std::string> signatures_around() {
    return {signature<std::map<T, int>>(),
            signature<std::multimap<int, T>>(),
            signature<std::unordered_map<int, T>>(),
            signature<std::deque<T>>(),
            signature<std::list<Minimal<T>>>(),
            signature<std::forward_list<std::tuple<int, T>>>(),
            signature<std::valarray<T>>(),
            signature<std::queue<T>>(),
            signature<std::stack<T>>(),
            signature<std::array<std::optional<std::pair<int, std::set<T>>>, 1>>(),
            signature<std::variant<bool, std::complex<T>>>(),
            signature<std::unique_ptr<Constructed<T>>>(),
            signature<Derived<T>>(),
            signature<Pile<T>>(),
            signature<Tree<T>>(),
            signature<Deep<Deep<Deep<T>>>>()};
}

TEST_CASE("a signature shows the types inside every container and form") {
    const std::vector<std::string> narrow = signatures_around<float>();
    const std::vector<std::string> wide = signatures_around<double>();
    for (std::size_t i = 0; i < narrow.size(); ++i) {
        CAPTURE(i);
        CHECK_THAT(narrow[i], ContainsSubstring("float32") && !ContainsSubstring("float64"));
        CHECK_THAT(wide[i], ContainsSubstring("float64") && !ContainsSubstring("float32"));
    }
}

TEST_CASE("a signature tells apart types that have the same bits and another meaning") {
    CHECK(signature<std::chrono::seconds>() != signature<std::chrono::milliseconds>());
    CHECK(signature<std::bitset<8>>() != signature<std::bitset<9>>());
    CHECK(signature<std::set<float>>() != signature<std::deque<float>>());
    CHECK(signature<std::map<int, float>>() != signature<std::multimap<int, float>>());
    CHECK(signature<std::queue<float>>() != signature<std::stack<float>>());
    CHECK(signature<std::deque<float>>() == signature<std::vector<float>>());
}

TEST_CASE("a recursive type is spelled out once") {
    CHECK(signature<std::vector<Tree<float>>>() ==
          "{list of {{list of #1},{unique sorted list of {key:int32,value:{one of {pointer to #1},float32}}}}}");
}

}  // namespace core_tests::signatures
