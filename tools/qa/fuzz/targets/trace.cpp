// sheaf-trace. An input's pieces are a letter that chooses a command line and then the object to ask `why` about, the
// server's file, and the client's.

#include "command.hpp"
#include "game/content.hpp"
#include "pieces.hpp"
#include "session/scenes.hpp"
#include "target.hpp"

#include <zstd.h>

#include <algorithm>
#include <array>
#include <map>

namespace sheaf::fuzz {
namespace {

/// Each word after the first is a parameter's name, with `=` and its value if it has one.
constexpr auto command_lines = std::to_array<std::string_view>({
    "show FILE=server --all --bits",
    "show FILE=server --json --acks --guid=4 --class=Crate",
    "stats FILE=server",
    "stats FILE=server --json",
    "guids FILE=server",
    "guids FILE=server --json",
    "check FILE=server",
    "html FILE=server -o,--output=page --ticks=5..",
    "diff SERVER=server CLIENT=client",
    "diff SERVER=server CLIENT=client --json",
    "why PATH[.PROPERTY]=subject FILE=server FILE=client --client=ada",
    "why PATH[.PROPERTY]=subject FILE=server --client=ada --json",
    "compare SERVER_DUMP=server CLIENT_DUMP=client",
});

bool run_trace(std::string_view input) {
    std::vector<std::string_view> pieces = split(input);
    pieces.resize(3);
    const auto choice = static_cast<std::uint8_t>(take_byte(pieces[0]) - 'a');
    const std::vector<std::string_view> words = split(command_lines.at(choice % command_lines.size()), " ");
    const std::map<std::string_view, std::string> values{{"subject", std::string(pieces[0])},
                                                         {"server", content_folder().write("server.jsonl", pieces[1])},
                                                         {"client", content_folder().write("client.jsonl", pieces[2])},
                                                         {"page", content_folder().path("page.html")}};

    const std::vector<trace::Command> commands = trace::all_commands();
    const auto command = std::ranges::find(commands, words[0], &trace::Command::name);
    for (const std::string_view word : std::span(words).subspan(1)) {
        const std::vector<std::string_view> halves = split(word, "=");
        const auto parameter = std::ranges::find(command->parameters, halves.front(), &trace::Parameter::name);
        const auto value = values.find(halves.back());
        require(parameter != command->parameters.end() &&
                    parameter->take(value != values.end() ? value->second : std::string(halves.back())).empty(),
                word);
    }
    std::string output;
    trace::Terminal terminal = trace::Terminal::recording(output);
    const trace::ExitCode code = command->run(terminal);
    require_plain_text(output);
    require(code == trace::ExitCode::success || !output.empty(), "it failed without a word");
    return code != trace::ExitCode::bad_input;
}

/// The header, and as many lines from `first` on as fit in `bytes`. A whole trace is too slow to mutate.
std::string excerpt(const std::vector<std::string>& lines, std::size_t first, std::size_t bytes, bool has_spans) {
    std::string text = lines.front() + "\n";
    for (std::size_t i = first; i < lines.size() && text.size() < bytes; ++i) {
        std::string line = lines[i];
        const std::size_t spans = line.find(R"(,"spans":[)");
        if (!has_spans && spans != std::string::npos) line.erase(spans, line.find("}]", spans) + 2 - spans);
        text += line + "\n";
    }
    return text;
}

std::string compressed(const std::string& text) {
    std::string packed(ZSTD_compressBound(text.size()), '\0');
    packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
    return packed;
}

Inputs trace_seeds() {
    const auto letter = [](std::size_t choice) { return as_byte('a' + choice); };
    constexpr std::size_t one_file_lines = 8;
    Inputs seeds;
    for (const Scene& scene : scenes()) {
        for (const std::vector<std::string>* lines : {&scene.server_trace, &scene.client_trace}) {
            for (std::size_t first = 1; first < lines->size(); first += 12) {
                const std::size_t choice = seeds.size() % (one_file_lines - 1);
                seeds.push_back(join({letter(choice), excerpt(*lines, first, 2000, choice < 4)}));
            }
        }
        const std::string server = excerpt(scene.server_trace, 1, SIZE_MAX, false);
        const std::string client = excerpt(scene.client_trace, 1, SIZE_MAX, false);
        for (std::size_t choice = one_file_lines - 2; choice + 1 < command_lines.size(); ++choice) {
            const char* subject = choice % 2 == 0 ? "yard/door.heat" : "yard/vault";
            const bool takes_two = command_lines.at(choice).find("=client") != std::string_view::npos;
            seeds.push_back(join({letter(choice) + subject, server, takes_two ? client : ""}));
        }
        seeds.push_back(join({letter(command_lines.size() - 1), scene.server_dump, scene.client_dump}));
    }
    seeds.push_back(join({letter(0), compressed(excerpt(scenes().front().server_trace, 1, 500, true))}));
    return seeds;
}

}  // namespace

Target trace_target() {
    return {"trace", Syntax::json, run_trace, trace_seeds};
}

}  // namespace sheaf::fuzz
