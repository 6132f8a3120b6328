#include "command.hpp"
#include "compare.hpp"
#include "html/html.hpp"
#include "show/show.hpp"

namespace sheaf::trace {

std::vector<Command> all_commands() {
    std::vector<Command> commands;
    commands.push_back(show_command());
    commands.push_back(html_command());
    commands.push_back(compare_command());
    return commands;
}

}  // namespace sheaf::trace
