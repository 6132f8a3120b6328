#include "command/command_arguments.hpp"
#include "content/file_node.hpp"
#include "content/nearest_name.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/commands.hpp>
#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace sheaf::detail {
namespace {

/// What is typed for a command: `name`, or `PATH.name`.
struct CommandAddress {
    std::optional<std::string_view> path;
    std::string_view name;
};

CommandAddress split_address(std::string_view typed) {
    // An object's name may contain a dot, but a command's may not.
    const std::size_t dot = typed.rfind('.');
    if (dot == std::string_view::npos) return {std::nullopt, typed};
    return {typed.substr(0, dot), typed.substr(dot + 1)};
}

const Command* command_of(const Class& type, std::string_view name) {
    const std::vector<Command>& commands = type.info().commands;
    const auto found = std::ranges::find(commands, name, &Command::name);
    return found != commands.end() ? &*found : nullptr;
}

/// The oldest class that has the command, which is the one that listed it. Null if there is none.
const Class* class_with_command(const Engine& engine, std::string_view name) {
    const std::vector<Class*>& classes = engine.parts().classes.classes();
    const auto found =
        std::ranges::find_if(classes, [&](const Class* type) { return command_of(*type, name) != nullptr; });
    return found != classes.end() ? *found : nullptr;
}

void gather_instances(Object& object, const Class& type, std::vector<Object*>& found) {
    if (object.is_destroying() || NetView(object).is_class_default()) return;
    if (object.is_a(type) && NetView(object).has_started()) found.push_back(&object);
    for_each_inner(object, [&](Object& inner) { gather_instances(inner, type, found); });
}

Result<Object*> only_instance(const Engine& engine, const Class& type, std::string_view name) {
    std::vector<Object*> found;
    for (Package* package : engine.packages()) gather_instances(*package, type, found);
    if (found.size() == 1) return found.front();
    if (found.empty()) return Error{fmt::format("{} is a command of {}, and none exists now", name, type.class_name())};
    return Error{fmt::format("{} objects have the command {}; name one, as in {}.{}", found.size(), name,
                             found.front()->path(), name)};
}

Result<Object*> named_instance(const Engine& engine, const Class& type, std::string_view path) {
    Object* found = find_by_path_or_name(engine, path);
    if (found == nullptr) return Error{"no object has the path or the name " + excerpt(path)};
    if (!found->is_a(type)) return Error{fmt::format("{} is not a {}", excerpt(path), type.class_name())};
    return found;
}

std::vector<std::string> split_words(std::string_view text) {
    // The blank at the end tells a closed quote from one that ran to the end of the text.
    std::istringstream in(std::string(text) + ' ');
    std::vector<std::string> words;
    while (!(in >> std::ws).eof()) {
        if (!(in >> std::quoted(words.emplace_back()))) throw BadArgument("a quote is not closed");
    }
    return words;
}

Result<std::string> run_on(Object& object, const Command& command, std::string_view arguments) {
    Result<std::string> answer = std::string();
    const bool has_returned = run_callback(object, command.name, [&] {
        try {
            const std::vector<std::string> words = split_words(arguments);
            CommandArguments in(object.engine(), words);
            answer = command.run(object, in);
        } catch (const BadArgument& mistake) {
            const char* gap = command.parameters.empty() ? "" : " ";
            answer = Error{fmt::format("{}; usage: {}{}{}", mistake.what(), command.name, gap, command.parameters)};
        }
    });
    if (has_returned) return answer;
    return Error{fmt::format("{} threw: {}", command.name, object.engine().parts().exceptions.last_message())};
}

}  // namespace

std::vector<const Command*> list_commands(const Engine& engine) {
    std::vector<const Command*> commands;
    for (const Class* type : engine.parts().classes.classes()) {
        for (const Command& command : type->info().commands) {
            if (command_of(*type->parent(), command.name) == nullptr) commands.push_back(&command);
        }
    }
    std::ranges::sort(commands, {}, &Command::name);
    return commands;
}

std::optional<Result<std::string>> run_game_command(const Engine& engine, std::string_view name,
                                                    std::string_view arguments) {
    const CommandAddress address = split_address(name);
    const Class* type = class_with_command(engine, address.name);
    if (type == nullptr) return std::nullopt;
    const Result<Object*> object =
        address.path ? named_instance(engine, *type, *address.path) : only_instance(engine, *type, address.name);
    if (!object) return Result<std::string>(Error{object.error()});
    return run_on(**object, *command_of((*object)->type(), address.name), arguments);
}

std::string suggest_command(const Engine& engine, std::string_view typed) {
    for (const Command* command : list_commands(engine)) {
        if (is_near_miss(split_address(typed).name, command->name)) return "; did you mean " + command->name + "?";
    }
    return {};
}

}  // namespace sheaf::detail
