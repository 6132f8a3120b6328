#include "realm.hpp"

#include <random>
#include <set>

namespace saves::random_test {

using sheaf::Object;

/// The members of any `Saving` class.
struct Members {
    Object* object;
    Replicated<int>* tag;
    Replicated<int>* value;
    Replicated<Ref<Object>>* link;
};

template <class... Classes>
std::optional<Members> members_as(Object& object) {
    std::optional<Members> found;
    const auto take = [&](auto* each) {
        if (each != nullptr) found = {each, &each->tag, &each->value, &each->link};
    };
    (take(sheaf::cast<Classes>(&object)), ...);
    return found;
}

std::optional<Members> members_of(Object& object) {
    return members_as<Item, Lock, Perk, Charm, Door, Crate, Banner, Pet, Ledger, Weather, Profile, Hero>(object);
}

/// Plays at random, and checks that restarts, travels, reloads and logins change nothing that is saved.
class RandomGame {
public:
    explicit RandomGame(unsigned seed) : random_(seed) {}

    void play(int rounds) {
        for (int round = 0; round < rounds; ++round) {
            CAPTURE(round);
            for (int change = 0; change < 12; ++change) change_something();
            interrupt();
            check_links();
        }
        rig_.check_sound();
    }

private:
    std::size_t below(std::size_t count) { return random_() % count; }
    template <class T>
    T pick(const std::vector<T>& from) {
        return from.empty() ? T() : from[below(from.size())];
    }

    static void list(Object& object, std::vector<Object*>& objects) {
        if (object.is_destroying()) return;
        objects.push_back(&object);
        for (Object* inner : object.inners()) list(*inner, objects);
    }

    /// All that a save should bring back. It gives each new object its tag.
    std::vector<Object*> saved_objects() {
        std::vector<Object*> objects{rig_->game().subsystem<Ledger>(), rig_.world().subsystem<Weather>()};
        for (sheaf::Actor* actor : rig_.world().actors()) {
            if (actor->is_placed() || !actor->is_a<Rock>()) list(*actor, objects);
        }
        for (Object* each : objects) {
            if (const auto members = members_of(*each); members && *members->tag == 0) *members->tag = ++last_tag_;
        }
        return objects;
    }

    template <class T>
    T* pick_a() {
        std::vector<T*> matches;
        for (Object* each : saved_objects()) {
            if (T* match = sheaf::cast<T>(each)) matches.push_back(match);
        }
        return pick(matches);
    }

    std::map<int, Members> by_tag() {
        std::map<int, Members> tagged;
        for (Object* each : saved_objects()) {
            if (const auto members = members_of(*each)) REQUIRE(tagged.emplace(*members->tag, *members).second);
        }
        return tagged;
    }

    Members pick_members() {
        const std::map<int, Members> tagged = by_tag();
        return std::next(tagged.begin(), static_cast<std::ptrdiff_t>(below(tagged.size())))->second;
    }

    Object& pick_holder() {
        Object* holder = below(2) == 0 ? static_cast<Object*>(pick_a<Bag>()) : pick_a<Crate>();
        if (below(4) == 0) holder = pick_a<Item>();
        return holder != nullptr && std::ranges::count(holder->path(), '/') < 8 ? *holder : rig_.only<Realm>();
    }

    void move_item() {
        Item* item = pick_a<Item>();
        Object& outer = below(8) == 0 ? rig_.world().spawn<Rock>() : pick_holder();
        if (item != nullptr && !(outer.path() + "/").starts_with(item->path() + "/")) item->move_to(outer);
    }

    void destroy_something() {
        const std::vector<Object*> candidates{pick_a<Item>(), pick_a<Crate>(), pick_a<Lock>(), pick_a<Luck>(),
                                              pick_a<Pet>(),  pick_a<Rock>(),  pick_a<Item>()};
        if (Object* victim = pick(candidates)) victim->destroy();
    }

    void change_levels() {
        sheaf::Level& level = *pick(rig_.world().levels());
        auto* crate = pick_a<Crate>();
        if (level.is_added() && below(3) == 0)
            rig_.world().remove_level(level);
        else if (rig_.world().levels().size() < 3)
            rig_.world().add_level("cave");
        else if (crate != nullptr)
            crate->move_to(level);
    }

    void change_a_player() {
        auto* hero = pick_a<Hero>();
        if (hero == nullptr) return;
        if (below(3) == 0)
            rig_.only<Rules>().restart_player(*hero->controller());
        else
            rig_.world().spawn<Pet>(hero->controller());
    }

    void change_something() {
        switch (below(14)) {
            case 0: add_crate(*pick(rig_.world().levels()), 0, pick_a<Crate>()); break;
            case 1:
            case 2: add_item(pick_holder(), 0); break;
            case 3: *pick_members().value = static_cast<int>(below(1000)); break;
            case 4:
            case 5: {
                const Members from = pick_members();
                const Members to = pick_members();
                *from.link = Ref(to.object);
                links_[*from.tag] = *to.tag;
                break;
            }
            case 6:
            case 7: move_item(); break;
            case 8: destroy_something(); break;
            case 9: change_levels(); break;
            case 10: change_a_player(); break;
            case 11: pick_a<Perks>()->add_subsystem<Luck>(); break;
            case 12: rig_->step(); break;
            default: rig_.save();
        }
    }

    static std::string name_of(Object& object) {
        const auto members = members_of(object);
        if (members) return object.type().class_name() + std::to_string(members->tag->get());
        const auto* actor = sheaf::cast<sheaf::Actor>(&object);
        return object.is_a<sheaf::Level>() || (actor != nullptr && actor->is_placed()) ? object.name()
                                                                                       : object.type().class_name();
    }

    /// A line for each object, with its value, its outers and its items in order.
    std::multiset<std::string> state(const sheaf::Connection* only_of = nullptr) {
        std::multiset<std::string> lines;
        for (Object* each : saved_objects()) {
            const auto* actor =
                each->is_a<sheaf::Actor>() ? static_cast<sheaf::Actor*>(each) : each->find_outer<sheaf::Actor>();
            if (only_of != nullptr && (actor == nullptr || actor->owning_connection() != only_of)) continue;
            std::string line;
            for (Object* outer = each; outer != nullptr; outer = outer->outer()) line += name_of(*outer) + " ";
            if (const auto members = members_of(*each)) line += "= " + std::to_string(members->value->get());
            if (each == actor && actor->owner() != nullptr) line += " of " + name_of(*actor->owner());
            for (Item* item : each->inners<Item>()) line += " " + name_of(*item);
            lines.insert(line);
        }
        return lines;
    }

    void check_links() {
        const std::map<int, Members> tagged = by_tag();
        for (const auto& [tag, members] : tagged) {
            const auto target = tagged.find(links_[tag]);
            Object* linked = members.link->get().get();
            // What has been dropped into an unsaved place is still there until the world ends.
            if (target == tagged.end() && linked != nullptr && linked->find_outer<Rock>() != nullptr) continue;
            CAPTURE(members.object->path(), tag, links_[tag]);
            REQUIRE(linked == (target != tagged.end() ? target->second.object : nullptr));
        }
    }

    void log_in_or_out() {
        const std::string name = pick(Lines{"ada", "bob", "eve"});
        if (const auto player = online_.extract(name)) {
            offline_[name] = state(&player.mapped()->connection());
            return rig_.log_out(*player.mapped());
        }
        online_[name] = &rig_.join(name);
        if (offline_.contains(name)) REQUIRE(state(&online_[name]->connection()) == offline_[name]);
    }

    void interrupt() {
        rig_->step();
        const std::size_t kind = below(6);
        CAPTURE(kind);
        if (kind >= 3) return log_in_or_out();
        const std::multiset<std::string> before = state();
        if (kind == 0) {
            rig_.check_sound();
            rig_.restart();
            for (auto& [name, client] : online_) client = &rig_.join(name);
        } else if (kind == 1) {
            rig_.travel("field");
            if (below(2) == 0) rig_.save();
            rig_.travel("town");
        } else {
            REQUIRE(rig_->reload(rig_.options.modules.front()));
            rig_->settle();
        }
        REQUIRE(state() == before);
    }

    std::mt19937 random_;
    Rig rig_{realm()};
    int last_tag_ = 0;
    std::map<int, int> links_;  ///< By tags.
    std::map<std::string, MatchClient*> online_;
    std::map<std::string, std::multiset<std::string>> offline_;
};

TEST_CASE("a random game is the same after each restart, travel, reload and login") {
    const unsigned seed = GENERATE(range(0U, 4U));
    CAPTURE(seed);
    RandomGame(seed).play(20);
}

TEST_CASE("many random games are the same after each restart, travel, reload and login", "[.]") {
    const unsigned seed = GENERATE(range(100U, 140U));
    CAPTURE(seed);
    RandomGame(seed).play(30);
}

}  // namespace saves::random_test
