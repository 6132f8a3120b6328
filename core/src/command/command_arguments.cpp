#include "command/command_arguments.hpp"

#include "base/raise.hpp"
#include "content/file_node.hpp"

#include <sheaf/core/detail/command.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>
#include <sheaf/os/os.hpp>

#include <charconv>
#include <cmath>

namespace sheaf::detail {
namespace {

template <class Integer>
Integer parse_integer(const std::string& word, Integer min, Integer max) {
    Integer number = 0;
    const char* const word_end = word.data() + word.size();
    const auto [end, error] = std::from_chars(word.data(), word_end, number);
    if (error == std::errc::invalid_argument && !word.starts_with('-'))
        raise<BadArgument>("{} is not a whole number", excerpt(word));
    if (error != std::errc() || end != word_end || number < min || number > max)
        raise<BadArgument>("{} is not a whole number from {} to {}", excerpt(word), min, max);
    return number;
}

}  // namespace

Object* find_by_path_or_name(const Engine& engine, std::string_view path) {
    Object* found = engine.find_object(path);
    const World* world = engine.game() != nullptr ? engine.game()->current_world() : nullptr;
    if (found == nullptr && world != nullptr && !path.empty()) {
        found = engine.find_object(world->level().path() + "/" + std::string(path));
        const Level* added = world->find_level(path.substr(0, path.find('/')));
        if (found == nullptr && added != nullptr)
            found = engine.find_object(added->outer()->path() + "/" + std::string(path));
    }
    return found != nullptr && !found->is_destroying() && !NetView(*found).is_class_default() ? found : nullptr;
}

const std::string& CommandArguments::text() {
    if (words_.empty()) throw BadArgument("an argument is missing");
    const std::string& word = words_.front();
    words_ = words_.subspan(1);
    return word;
}

bool CommandArguments::boolean() {
    const std::string& word = text();
    if (word == "on" || word == "true" || word == "yes" || word == "1") return true;
    if (word == "off" || word == "false" || word == "no" || word == "0") return false;
    raise<BadArgument>("{} is neither on nor off", excerpt(word));
}

std::int64_t CommandArguments::integer(std::int64_t min, std::int64_t max) {
    return parse_integer(text(), min, max);
}

std::uint64_t CommandArguments::natural(std::uint64_t max) {
    return parse_integer(text(), std::uint64_t{0}, max);
}

double CommandArguments::real(double max) {
    const std::string& word = text();
    std::string_view rest = word;
    const std::optional<double> number = os::take_real(rest);
    if (!number || !rest.empty() || !(std::abs(*number) <= max))
        raise<BadArgument>("{} is not a finite number", excerpt(word));
    return *number;
}

Connection& CommandArguments::player() {
    const std::string& name = text();
    Connection* found = engine_.game() != nullptr ? engine_.game()->find_connection(name) : nullptr;
    if (found == nullptr) raise<BadArgument>("no player is named {}", excerpt(name));
    return *found;
}

Object& CommandArguments::object(const ClassKey& type) {
    const std::string& path = text();
    Object* found = find_by_path_or_name(engine_, path);
    if (found == nullptr) raise<BadArgument>("no object has the path or the name {}", excerpt(path));
    if (!found->type().derives_from(type))
        raise<BadArgument>("{} is a {}, not a {}", excerpt(path), found->type().class_name(), type.name);
    return *found;
}

const TableRow* CommandArguments::row(const std::type_info& type) {
    const Result<const TableRow*> found = find_row(engine_, type, text());
    if (!found) throw BadArgument(found.error());
    return *found;
}

void CommandArguments::finish() const {
    if (!words_.empty())
        raise<BadArgument>("{} is an argument too many (text with spaces goes in double quotes)",
                           excerpt(words_.front()));
}

}  // namespace sheaf::detail
