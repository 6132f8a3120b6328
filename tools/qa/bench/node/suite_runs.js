// The runs behind docs/performance.md. Paths are from the project's root.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';

/** @typedef {Record<string, number>} Numbers One run's figures, as sheaf-bench names them. */
/** @typedef {Numbers & {runs: Numbers[]}} Figures The medians, and the runs that they are of. */
/**
 * @typedef {{scene: string, actors: number, clients: number, changes: number, threads: number, runs: number,
 *     sheaf: Figures, enet_floor?: Figures, colyseus?: Figures}} Run
 */
/** @typedef {{name: string, title: string, baseline: string, runs: Numbers[]}} ClassRow */
/** @typedef {{runs: number, ticks: number, rows: ClassRow[]}} Classes */
/** @typedef {{actors: number, changes: number, rows: {title: string, runs: Numbers[]}[]}} Saves */
/** @typedef {{rows: {scene: string, name: string, title: string, runs: Numbers[]}[]}} Tracing */
/** @typedef {{name: string, nanoseconds: number[]}} Microbenchmark For one item, in each run. */
/** @typedef {ReturnType<typeof runSuite>} Results */

/**
 * @param {string} program
 * @param {(string | number)[]} words
 */
function jsonFrom(program, words) {
    const text = execFileSync(`build/bin/${program}`, words.map(String), { stdio: ['ignore', 'pipe', 'inherit'] });
    return JSON.parse(text.toString());
}

/**
 * @param {boolean} isTrial
 * @param {string} names A pattern. A leading minus excludes what matches.
 * @returns {Microbenchmark[]}
 */
function runMicrobenchmarks(isTrial, names) {
    const filter = `--benchmark_filter=${names}`;
    const length = isTrial
        ? ['--benchmark_min_time=0.001', '--benchmark_repetitions=2']
        : ['--benchmark_repetitions=3'];
    /** @type {{run_name: string, run_type: string, error_message?: string, items_per_second: number}[]} */
    const rows = jsonFrom('sheaf-microbench', ['--benchmark_format=json', filter, ...length]).benchmarks;
    const failed = rows.find((row) => row.error_message);
    if (failed) throw new Error(`${failed.run_name}: ${failed.error_message}`);
    const runs = rows.filter((row) => row.run_type === 'iteration');
    return [...new Set(runs.map((run) => run.run_name))].map((name) => ({
        name,
        nanoseconds: runs.filter((run) => run.run_name === name).map((run) => 1e9 / run.items_per_second),
    }));
}

/**
 * @param {boolean} isTrial
 * @returns {Saves}
 */
export function runSaves(isTrial) {
    const tiny = ['--actors', 500, '--changes', 50, '--warm-up', 1, '--ticks', 3, '--repeats', 1];
    return jsonFrom('sheaf-bench', ['saves', '--json', ...(isTrial ? tiny : [])]);
}

/**
 * @param {boolean} isTrial
 * @returns {Tracing}
 */
export function runTracing(isTrial) {
    const tiny = ['--actors', 200, '--clients', 2, '--changes', 20, '--warm-up', 1, '--ticks', 3, '--repeats', 1];
    return jsonFrom('sheaf-bench', ['tracing', '--json', ...(isTrial ? tiny : [])]);
}

function describeMachine() {
    const system = /^PRETTY_NAME="(.*)"$/m.exec(readFileSync('/etc/os-release', 'utf8'))?.[1] ?? 'Linux';
    const compiler = /^CMAKE_CXX_COMPILER:\w+=(.*)$/m.exec(readFileSync('build/CMakeCache.txt', 'utf8'))?.[1] ?? 'c++';
    return {
        processor: cpus()[0].model.trim(),
        cores: cpus().length,
        memory_gib: Math.round(totalmem() / 2 ** 30),
        system,
        compiler: execFileSync(compiler, ['--version']).toString().split('\n')[0],
        node: process.versions.node,
    };
}

/** @param {boolean} isTrial Whether to make every run tiny. */
export function runSuite(isTrial) {
    const [warmUp, ticks, repeats] = isTrial ? [3, 6, 1] : [60, 120, 3];
    const sized = (/** @type {number[]} */ ...[actors, clients, changes]) =>
        Object.entries({ actors, clients, changes }).flatMap(([name, number]) => [`--${name}`, number]);
    /** @type {(scene: string, words: (string | number)[], times?: number) => Run} */
    const bench = (scene, words, times = repeats) => {
        const tiny = isTrial && !words.includes('--actors') ? sized(2000, 3, scene === 'join' ? 0 : 200) : [];
        const length = ['--warm-up', warmUp, '--ticks', ticks, '--repeats', times];
        return jsonFrom('sheaf-bench', [scene, '--json', ...length, ...tiny, ...words]);
    };
    /** @type {(actors: number, clients: number, changes: number) => Run} */
    const grown = (actors, clients, changes) =>
        bench('broadcast', ['--no-floor', ...sized(isTrial ? actors / 10 : actors, clients, changes)]);

    // Colyseus takes minutes over massive.
    const scenes = ['broadcast', 'idle', 'royale', 'massive', 'join', 'managers'].map((scene) =>
        bench(scene, scene === 'massive' ? [] : ['--peers']),
    );
    /** @type {Classes} */
    const classes = jsonFrom('sheaf-bench', [
        'classes',
        '--json',
        ...(isTrial ? ['--warm-up', warmUp, '--ticks', ticks, '--repeats', 2, ...sized(100, 2, 10)] : []),
    ]);
    const threads = [1, 2].map((count) => bench('massive', ['--no-floor', '--lock-step', '--threads', count]));
    const growth = [grown(10_000, 8, 100), grown(100_000, 8, 100), grown(10_000, 80, 100), grown(10_000, 8, 1000)];
    const poorLink = bench('broadcast', ['--no-floor', '--link', 'loss=5%,delay=50ms']);

    return {
        machine: describeMachine(),
        warm_up_ticks: warmUp,
        ticks,
        scenes,
        classes,
        threads,
        growth,
        poor_link: poorLink,
        tracing: runTracing(isTrial),
        saves: runSaves(isTrial),
        microbenchmarks: runMicrobenchmarks(isTrial, '-^Bulk'),
        bulk: runMicrobenchmarks(isTrial, isTrial ? '^Bulk: Erasing' : '^Bulk'),
    };
}
