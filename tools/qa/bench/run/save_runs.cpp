#include "run/save_runs.hpp"

#include "run/meter.hpp"
#include "scene/game.hpp"

#include <sheaf/os/os.hpp>
#include <sheaf/server/save_store.hpp>
#include <sheaf/server/server.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <thread>
#include <utility>

namespace sheaf::bench {
namespace {

class SavedWalker : public Walker {
    SHEAF_CLASS(SavedWalker, Walker);
    static void describe(ClassBuilder<Self>& type) {
        type.saved();
        type.property<&Self::yaw>("yaw").saved();
        type.property<&Self::health>("health").saved();
        type.property<&Self::team>("team").saved();
        type.property<&Self::nickname>("nickname").saved();
    }
};

class PolledWalker : public SavedWalker {
    SHEAF_CLASS(PolledWalker, SavedWalker);
    static void describe(ClassBuilder<Self>& type) { type.field<&Self::steps>("steps").saved(); }

public:
    std::uint32_t steps = 0;
};

double time_ms(const auto& work) {
    const double before = wall_ms();
    work();
    return wall_ms() - before;
}

class SaveFolder {
public:
    SaveFolder() : path_((std::filesystem::temp_directory_path() / "sheaf-bench-XXXXXX").string()) {
        if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make the folder " + path_);
    }
    SaveFolder(const SaveFolder&) = delete;
    SaveFolder& operator=(const SaveFolder&) = delete;
    ~SaveFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    [[nodiscard]] std::string file() const { return path_ + "/world.save"; }

private:
    std::string path_;
};

/// The SQLite store, with a clock on each write.
class TimedStore final : public SaveStore {
public:
    explicit TimedStore(const std::string& file) : store_(open_save_file(file).value()) {}

    Result<std::vector<SaveRecord>> read(const std::string& section) override { return store_->read(section); }

    Result<void> write(std::span<const SaveRecord> records) override {
        Result<void> written;
        const double ms = time_ms([&] { written = store_->write(records); });
        const std::scoped_lock lock(mutex_);
        last_ = {written, ms, records.size()};
        has_written_.notify_one();
        return written;
    }

    /// Waits for the write that the last tick has asked for, and throws if it fails.
    void finish(SaveRound& round) {
        std::unique_lock lock(mutex_);
        if (!has_written_.wait_for(lock, std::chrono::minutes(2), [&] { return last_.has_value(); }))
            throw std::runtime_error("an autosave did not come");
        const Write write = *std::exchange(last_, std::nullopt);
        write.result.value();
        round.store_ms = write.ms;
        round.records = write.records;
    }

private:
    struct Write {
        Result<void> result;
        double ms = 0;
        std::size_t records = 0;
    };

    std::shared_ptr<SaveStore> store_;
    std::mutex mutex_;
    std::condition_variable has_written_;
    std::optional<Write> last_;
};

ServerOptions saving_options() {
    ServerOptions options;
    options.modules = {walkers_module(),
                       {"saved_walkers", [](ModuleBuilder& module) { module.add<SavedWalker, PolledWalker>(); }}};
    options.port = 0;
    options.tick_rate = ticks_per_second;
    options.autosave_interval = Seconds(2.0 / ticks_per_second);
    options.log_sink = [](LogLevel /*level*/, std::string_view /*line*/) {};
    return options;
}

/// All that must come back of one walker. The location is there as the floats too, which must be exact.
struct KeptState {
    ActorState state;
    Vec3 location{};
    std::uint32_t steps = 0;

    bool operator==(const KeptState&) const = default;
};

std::vector<KeptState> states_in(const World& world) {
    std::vector<KeptState> states;
    for (const Walker* walker : world.actors<Walker>()) {
        const auto* polled = cast<PolledWalker>(walker);
        states.push_back({walker->state(), walker->location, polled != nullptr ? polled->steps : 0});
    }
    return states;
}

/// Returns the walkers as they are at the end.
std::vector<KeptState> play_rounds(const Plan& plan, const SaveRow& row, const std::string& file, SaveUsage& usage,
                                   Progress& progress) {
    const auto store = row.has_save ? std::make_shared<TimedStore>(file) : nullptr;
    ServerOptions options = saving_options();
    options.save_store = store;
    Server server(std::move(options));

    Script script(plan.scene);
    std::vector<Walker*> walkers;
    for (std::uint32_t actor = 0; actor < plan.scene.actors; ++actor) {
        const auto initialise = [&](Walker& walker) { walker.set_state(script.initial_state(actor)); };
        walkers.push_back(row.has_saved_field ? &server.world().spawn<PolledWalker>(initialise)
                                              : &server.world().spawn<SavedWalker>(initialise));
    }
    const auto move = [&] {
        for (const Move& each : script.next_moves()) {
            walkers[each.actor]->make(each, script);
            if (row.has_saved_field) ++static_cast<PolledWalker*>(walkers[each.actor])->steps;
        }
        server.tick();
    };

    const std::uint32_t total = 1 + plan.warm_up_ticks + plan.ticks;
    for (std::uint32_t index = 0; index < total; ++index) {
        if (os::stop_requested()) throw std::runtime_error("interrupted");
        progress.show("saving", index, total);
        // The sleeps let the caches go cold, as they do between a real server's ticks.
        SaveRound round;
        std::this_thread::sleep_for(tick_interval);
        round.moves_ms = time_ms(move);
        std::this_thread::sleep_for(tick_interval);
        round.save_tick_ms = time_ms([&] { server.tick(); });
        if (store) store->finish(round);

        if (index == 0) usage.first = round;
        if (index > plan.warm_up_ticks) usage.rounds.push_back(round);
    }
    return states_in(server.world());
}

std::string find_difference(const std::vector<KeptState>& saved, const std::vector<KeptState>& loaded) {
    if (loaded.size() != saved.size()) return fmt::format("{} of {} actors came back", loaded.size(), saved.size());
    const auto wrong = std::ranges::mismatch(saved, loaded).in1;
    return wrong == saved.end() ? "" : fmt::format("actor {} came back with other values", wrong - saved.begin());
}

}  // namespace

SaveUsage run_saves(const Plan& plan, const SaveRow& row, Progress progress) {
    const SaveFolder folder;
    SaveUsage usage;
    const std::vector<KeptState> saved = play_rounds(plan, row, folder.file(), usage, progress);
    if (!row.has_save) return usage;

    progress.show("loading");
    usage.file_mib = static_cast<double>(std::filesystem::file_size(folder.file())) / (1 << 20);
    ServerOptions options = saving_options();
    options.save_file = folder.file();
    std::optional<Server> server;
    usage.load_ms = time_ms([&] { server.emplace(std::move(options)); });
    usage.fault = find_difference(saved, states_in(server->world()));
    return usage;
}

}  // namespace sheaf::bench
