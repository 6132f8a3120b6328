#include "check/check.hpp"
#include "command.hpp"
#include "compare.hpp"
#include "diff/diff.hpp"
#include "guids/guids.hpp"
#include "html/html.hpp"
#include "save/save.hpp"
#include "show/show.hpp"
#include "stats/stats.hpp"
#include "why/why.hpp"

namespace sheaf::trace {

std::vector<Command> all_commands() {
    std::vector<Command> commands;
    commands.push_back(show_command());
    commands.push_back(stats_command());
    commands.push_back(guids_command());
    commands.push_back(why_command());
    commands.push_back(diff_command());
    commands.push_back(check_command());
    commands.push_back(html_command());
    commands.push_back(compare_command());
    commands.push_back(save_command());
    return commands;
}

}  // namespace sheaf::trace
