#include "simulation/argument_drawer.hpp"

#include "simulation/schema.hpp"
#include "simulation/term_writer.hpp"

#include <sheaf/core/detail/tables.hpp>
#include <sheaf/core/gameplay/pawn.hpp>

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>
#include <utility>

namespace sheaf::detail::simulation {
namespace {

/// Past either, lists are drawn empty and optionals absent, which ends a recursive type.
constexpr std::size_t most_drawn_elements = 400;
constexpr std::size_t deepest_drawn_group = 8;

/// Makes up the value that is read from it.
class DrawingReader final : public ValueReader {
public:
    DrawingReader(const Object& target, const ObjectNames& names, int wild_percent, Dice& dice)
        : target_(target), names_(names), wild_percent_(wild_percent), dice_(dice) {}

    /// The references that it gives are only tickets for this.
    [[nodiscard]] Term name_target(const AnchorPtr& ticket) const {
        if (ticket.get() == nullptr) return {Term::Kind::word, "null"};
        return targets_.at(static_cast<std::size_t>(ticket.get()->guid.value) - 1);
    }

    bool boolean() override { return dice_.one_in(2); }

    std::int64_t integer(unsigned bits) override {
        const std::int64_t most = std::numeric_limits<std::int64_t>::max() >> (64 - bits);
        const std::int64_t least = -most - 1;
        if (!is_wild()) return std::clamp(plausible_integer(), least, most);
        const auto any = static_cast<std::int64_t>(dice_.bits()) >> (64 - bits);
        return std::clamp(
            dice_.among<std::int64_t>({-1, -1, -100, -100'000, 256, 1000, 65'536, least, most, most / 2 + 1, any}),
            least, most);
    }

    std::uint64_t natural(unsigned bits) override {
        const std::uint64_t most = std::numeric_limits<std::uint64_t>::max() >> (64 - bits);
        if (!is_wild())
            return std::min(static_cast<std::uint64_t>(std::max<std::int64_t>(plausible_integer(), 0)), most);
        const std::uint64_t any = dice_.bits() & most;
        return std::min(dice_.among<std::uint64_t>({100, 256, 1000, 65'536, most, most, most / 2 + 1, any}), most);
    }

    float real32() override { return draw_real<float>(); }
    double real64() override { return draw_real<double>(); }

    std::string text() override {
        if (is_wild()) {
            if (dice_.one_in(2)) return std::string(dice_.among<std::size_t>({65, 300, 900, 5000, 70'000}), 'x');
            using namespace std::string_literals;
            return dice_.among(
                {""s, ""s, " "s, "a\0b"s, "a\nb"s, "\xff\xfe"s, "../a"s, "%s%n{}"s, "\xe2\x82\xac"s, "-1"s});
        }
        harvest();
        // With so few, two clients often agree, as on a party's name.
        return texts_.empty() || dice_.one_in(2) ? dice_.among({"a", "a", "b", "1"}) : dice_.one_of(texts_);
    }

    std::string class_name(const ClassKey& base, bool /*is_soft*/) override {
        const Class* type = target_.engine().find_class(base.name);
        if (type == nullptr || is_wild()) return text();
        return dice_.one_of(target_.engine().derived_classes(*type))->class_name();
    }

    void expect_target(const ClassKey& type) override { expected_ = type; }

    AnchorPtr reference() override {
        const std::optional<ClassKey> expected = std::exchange(expected_, std::nullopt);
        if (!is_wild()) return refer_to_any(names_.held(), expected);
        switch (dice_.below(4)) {
            case 0: return {};
            case 1: return ticket_for({Term::Kind::word, "destroyed"});
            case 2: return refer_to_any(names_.unseen(), expected);
            default: return refer_to_any(names_.held(), std::nullopt);
        }
    }

    const TableRow* row(const std::type_info& type) override {
        std::vector<const TableRow*> rows;
        for (const TableData* table : tables_of(target_.engine()).all()) {
            if (*table->recipe.cpp_type != type) continue;
            for (const TableRow& each : table->rows) rows.push_back(&each);
        }
        return is_wild() ? nullptr : dice_.any_of(rows);
    }

    bool presence() override { return may_go_deeper() && !dice_.one_in(3); }

    std::size_t size() override {
        if (!may_go_deeper()) return 0;
        const std::size_t count = is_wild() ? dice_.among<std::size_t>({0, 0, 20, 300}) : dice_.below(4);
        elements_ += count;
        return count;
    }

    void open(Group group) override {
        // Inside the tuple of the arguments, another is most often a vector.
        if (++depth_ > 1 && group == Group::tuple && dice_.one_in(2)) draw_place();
    }
    void close() override {
        --depth_;
        place_.clear();
    }
    void fail(std::string_view /*reason*/) override { has_failed_ = true; }
    [[nodiscard]] bool failed() const override { return has_failed_; }

private:
    bool is_wild() { return dice_.percent(wild_percent_); }
    [[nodiscard]] bool may_go_deeper() const { return elements_ < most_drawn_elements && depth_ < deepest_drawn_group; }

    std::int64_t plausible_integer() {
        harvest();
        if (!integers_.empty() && dice_.one_in(3)) return dice_.one_of(integers_);
        return dice_.between(0, dice_.among({1, 3, 3, 10, 100}));
    }

    template <class Real>
    Real draw_real() {
        using Limits = std::numeric_limits<Real>;
        std::optional<Real> coordinate;
        if (!place_.empty()) {
            coordinate = place_.back();
            place_.pop_back();
        }
        if (is_wild()) {
            return dice_.among<Real>({Limits::quiet_NaN(), Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity(),
                                      Limits::max(), Limits::lowest(), Limits::min(), -1, 1'000'000, -1'000'000});
        }
        if (coordinate) return *coordinate;
        if (dice_.one_in(4)) return dice_.among<Real>({0, 0, 1, -1});
        const int reach = dice_.among({7, 7, 7, 10, 100, 3600});
        return static_cast<Real>(dice_.between(-reach, reach)) / 10;
    }

    /// Near this player's pawn, or at or towards some actor.
    void draw_place() {
        std::vector<const Actor*> actors;
        const Actor* own = actor_around(target_);
        for (const ObjectNames::Entry& each : names_.held()) {
            const auto* actor = cast<Actor>(each.object);
            if (actor != nullptr) actors.push_back(actor);
            if (actor != nullptr && actor->is_a<Pawn>() && actor->is_locally_owned()) own = actor;
        }
        if (actors.empty()) return;
        Vec3 place = dice_.any_of(actors)->location;
        if (own != nullptr && !dice_.one_in(4)) {
            const Vec3 way = place - *own->location;
            const auto stride = static_cast<float>(dice_.between(0, 4));
            place = *own->location + way * (stride / std::max({glm::length(way), stride, 1.0F}));
        }
        for (const int axis : {2, 1, 0}) place_.push_back(std::round(place[axis]) + 0.0F);
    }

    AnchorPtr refer_to_any(const std::vector<ObjectNames::Entry>& entries, const std::optional<ClassKey>& type) {
        std::vector<const ObjectNames::Entry*> fitting;
        for (const ObjectNames::Entry& each : entries) {
            if (!type || each.object->type().derives_from(*type)) fitting.push_back(&each);
        }
        // Most calls take an actor that is not the caller's, or something inside the caller's or the called actor.
        const bool wants_own = dice_.one_in(2);
        std::vector<const ObjectNames::Entry*> close = fitting;
        std::erase_if(close, [&](const ObjectNames::Entry* each) {
            const Actor* actor = actor_around(*each->object);
            if (actor == nullptr) return true;
            if (actor == each->object) return actor->is_locally_owned();
            return !actor->is_locally_owned() && (wants_own || actor != actor_around(target_));
        });
        if (!close.empty() && !dice_.one_in(4)) fitting = std::move(close);
        return fitting.empty() ? AnchorPtr() : ticket_for({Term::Kind::object, dice_.any_of(fitting)->label});
    }

    AnchorPtr ticket_for(Term target) {
        targets_.push_back(std::move(target));
        return AnchorPtr::make(nullptr, {targets_.size()});
    }

    /// Collects the numbers and strings of the target and of a few other objects, once.
    void harvest() {
        if (std::exchange(has_harvested_, true)) return;
        harvest(target_);
        for (int i = 0; i < 3 && (integers_.size() + texts_.size() == 0 || dice_.one_in(2)); ++i)
            harvest(*dice_.one_of(names_.held()).object);
    }

    void harvest(const Object& object) {
        for (const auto* members : {&object.type().info().properties, &object.type().info().fields}) {
            for (const Property& member : *members) {
                if (!is_added_by_sheaf(member.name)) harvest(value_of_member(object, member));
            }
        }
    }

    void harvest(const Value& value) {
        constexpr std::size_t longest_text = 64;
        if (const auto* integer = value.as<std::int64_t>()) {
            integers_.push_back(*integer);
        } else if (const auto* natural = value.as<std::uint64_t>()) {
            integers_.push_back(static_cast<std::int64_t>(*natural));
        } else if (const auto* text = value.as<std::string>()) {
            if (!text->empty() && text->size() <= longest_text) texts_.push_back(*text);
        } else if (const auto* list = value.as<Value::List>()) {
            for (const Value& element : *list) harvest(element);
        } else if (const auto* record = value.as<Value::Record>()) {
            for (const Value::Field& field : *record) harvest(field.value);
        }
    }

    const Object& target_;
    const ObjectNames& names_;
    int wild_percent_;
    Dice& dice_;
    std::optional<ClassKey> expected_;
    std::vector<Term> targets_;
    std::vector<float> place_;  ///< The coordinates that are yet to be read, last first.
    std::vector<std::int64_t> integers_;
    std::vector<std::string> texts_;
    std::size_t depth_ = 0;
    std::size_t elements_ = 0;
    bool has_harvested_ = false;
    bool has_failed_ = false;
};

}  // namespace

std::optional<Term> draw_arguments(const ValueType& type, const Object& target, const ObjectNames& names,
                                   int wild_percent, Dice& dice) {
    constexpr int most_attempts = 8;
    std::optional<Term> drawn;
    for (int attempt = 0; attempt < most_attempts && !drawn; ++attempt) {
        DrawingReader reader(target, names, wild_percent, dice);
        type.with_temporary([&](void* value) {
            type.read(reader, value);
            if (reader.failed()) return;
            try {
                drawn = to_term(type, value, [&](const AnchorPtr& ticket) { return reader.name_target(ticket); });
            } catch (const std::exception&) {
                // The type's save function refuses this value, so no client could send it.
                drawn.reset();
            }
        });
    }
    return drawn;
}

}  // namespace sheaf::detail::simulation
